// Steps through a saved game. Scene n is the table after n moves.
"use strict";

const { table, views, reviews, hosted, opening_seat, first_reviewed } = JSON.parse(byId("data").textContent);
const [step, view] = [byId("step"), byId("view")];
const scenesNow = () => views[view.selectedIndex].scenes;
let timer = null;
let reviewed = null;
let markReview = () => {};

function show(index = Number(step.value)) {
  const { seat, scenes } = views[view.selectedIndex];
  step.value = index;
  const at = Number(step.value);
  drawTable(table, scenes[at].position, seat, scenes[at].turned_up);
  drawLog(scenes.slice(0, at + 1));
  drawNotice(scenes[at].notice);
  const mistake = reviews[reviewed]?.mistakes?.find(({ moves }) => moves === at);
  byId("prompt").textContent = mistake ? mistake.text : scenes[at].text;
  if (mistake?.better.slot) byId(`wall-${mistake.better.seat}-${mistake.better.slot}`).append(make("em", "", "better"));
  byId("count").textContent = `${at} of ${step.max}`;
  byId("back").disabled = at === 0;
  byId("forward").disabled = at === scenes.length - 1;
  markReview(at);
  if (byId("forward").disabled) run(false);
}

// Returns the next scene in a direction. Quiet passes are skipped, unless the review has a note on them.
function nextStop(direction) {
  const isReviewed = (at) => reviews[reviewed]?.mistakes?.some(({ moves }) => moves === at || moves + 1 === at);
  let at = Number(step.value) + direction;
  while (scenesNow()[at]?.quiet && !isReviewed(at)) at += direction;
  return at;
}

function run(running) {
  clearInterval(timer);
  timer = running ? setInterval(() => show(nextStop(1)), 1000) : null;
  byId("run").textContent = running ? "Pause" : "Play";
}

function go(index) {
  run(false);
  show(index);
}

// With all cards open, the review stays with the seat that it was of.
async function review(seat) {
  if (!byId("review") || seat === null || seat === reviewed) return;
  [reviewed, markReview] = [seat, () => {}];
  const title = `Review of seat ${seat}`;
  if (!hosted && !reviews[seat]) {
    const how = make("p", "", "To have it, run mutant replay again with ", make("code", "", `--seat ${seat}`));
    return byId("review").replaceChildren(make("h2", "", title), how);
  }
  const found = reviews[seat] ?? (await fetchReview(hosted.game, seat, title, () => reviewed === seat));
  reviews[seat] = found;
  if (!found || reviewed !== seat) return;
  markReview = drawReview(found, title, scenesNow(), go);
  show();
}

view.append(...views.map(({ seat }) => new Option(seat === null ? "All cards open" : `Seat ${seat}`)));
view.selectedIndex = Math.max(views.findIndex(({ seat }) => seat === (hosted?.seat ?? opening_seat)), 0);
view.onchange = () => {
  view.blur();
  review(views[view.selectedIndex].seat);
  show();
};
step.max = scenesNow().length - 1;
step.oninput = () => go(Number(step.value));
byId("back").onclick = () => go(nextStop(-1));
byId("forward").onclick = () => go(nextStop(1));
byId("run").onclick = () => {
  if (byId("forward").disabled) show(0);
  run(timer === null);
};
const keys = { arrowleft: byId("back").onclick, arrowright: byId("forward").onclick };
Object.assign(keys, { home: () => go(0), end: () => go(Number(step.max)) });
// A closed list would take these keys to change the view, and so could show hidden cards.
view.onkeydown = (event) => {
  if (isShortcut(event) || !/^(Arrow|Page|Home|End)/.test(event.key)) return;
  view.blur();
  event.preventDefault();
  (keys[event.key.toLowerCase()] ?? (event.key.endsWith("Up") ? keys.arrowleft : keys.arrowright))();
};
onKeys((key) => keys[key]);
byId("forfeit")?.addEventListener("click", keys.end);
drawRules(table);
show(0);
review(views[view.selectedIndex].seat ?? first_reviewed);
