// Steps through a saved game.
"use strict";

const { table, views } = JSON.parse(byId("data").textContent);
const [step, view] = [byId("step"), byId("view")];
let timer = null;

function show(index = Number(step.value)) {
  const { seat, scenes } = views[view.selectedIndex];
  step.max = scenes.length - 1;
  step.value = index;
  const at = Number(step.value);
  drawTable(table, scenes[at].position, seat, scenes[at].turned_up);
  drawLog(scenes.slice(0, at + 1));
  byId("prompt").textContent = scenes[at].text;
  byId("count").textContent = `${at} of ${step.max}`;
  byId("back").disabled = at === 0;
  byId("forward").disabled = at === scenes.length - 1;
  if (byId("forward").disabled) run(false);
}

function run(running) {
  clearInterval(timer);
  timer = running ? setInterval(() => show(Number(step.value) + 1), 1000) : null;
  byId("run").textContent = running ? "Pause" : "Play";
}

function go(index) {
  run(false);
  show(index);
}

view.append(...views.map(({ seat }) => new Option(seat === null ? "All cards open" : `Seat ${seat}`)));
view.onchange = () => show();
step.oninput = () => go(Number(step.value));
byId("back").onclick = () => go(Number(step.value) - 1);
byId("forward").onclick = () => go(Number(step.value) + 1);
byId("run").onclick = () => {
  if (byId("forward").disabled) show(0);
  run(timer === null);
};
const keys = { arrowleft: byId("back").onclick, arrowright: byId("forward").onclick };
Object.assign(keys, { home: () => go(0), end: () => go(Number(step.max)) });
onKeys((key) => keys[key]);
show(0);
