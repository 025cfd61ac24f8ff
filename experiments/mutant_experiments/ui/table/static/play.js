// Talks to the server, which keeps the game, and shows the others' moves one by one.
"use strict";

// In milliseconds: for a move, and for a wall that is turned up. Any key or click skips ahead.
const PAUSES = { move: 650, push: 1700 };
let state = null;
let told = [];
let hurried = false;
let hurry = () => {};

async function ask(path, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body ? sending : {}).catch(() => {
    throw new Error("The table has closed. Start it again with: mutant play");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? "The server refused that.");
  return answer;
}

function setBusy(busy) {
  document.body.dataset.busy = busy;
  byId("show-hint").disabled = busy || !state.choices.length;
  byId("show-setup").disabled = busy;
  for (const id of ["choices", "hint", "error"]) byId(id).replaceChildren();
}

async function tell(scenes) {
  hurried = false;
  for (const [index, scene] of scenes.entries()) {
    told.push(scene);
    const own = index === 0 && !scene.turned_up && scene.text.startsWith("You");
    if (hurried || own) continue;
    drawTable(state.table, scene.position, state.seat, scene.turned_up);
    drawLog(told);
    byId("prompt").textContent = scene.text;
    await new Promise((resolve) => {
      hurry = resolve;
      setTimeout(resolve, scene.turned_up ? PAUSES.push : PAUSES.move);
    });
  }
}

function showState() {
  setBusy(false);
  drawTable(state.table, state.position, state.seat);
  drawLog(told);
  byId("prompt").textContent = state.prompt;
  if (state.choices.length) return offerChoices(state, play);
  const save = Object.assign(make("a", "", "Save the replay"), { href: "/api/replay", download: "game.json" });
  const again = button("main", "", byId("show-setup").onclick, "Play again");
  byId("choices").append(again, state.position.phase === "over" ? save : "");
}

async function load() {
  state = await ask("state");
  told = state.scenes;
  showState();
}

async function play(move) {
  if (document.body.dataset.busy === "true") return;
  setBusy(true);
  try {
    state = await ask("move", { move, game: state.game, moves: state.moves });
    await tell(state.scenes);
    showState();
  } catch (error) {
    await load().catch(showState);
    byId("error").textContent = error.message;
  }
}

async function showHint() {
  const asked = state;
  const chances = await ask("hint").catch((error) => void (byId("error").textContent = error.message));
  if (!chances || asked !== state || document.body.dataset.busy === "true") return;
  const likely = Object.entries(chances).filter(([, chance]) => chance >= 0.005).slice(0, 6);
  const rows = likely.map(([move, chance]) => {
    const choice = state.choices.find((each) => each.move === move);
    const row = moveButton({ ...choice, label: make("span", "", choice.label) }, "", play, "likely");
    row.prepend(make("b", "", `${Math.round(100 * chance)}%`), Object.assign(make("progress"), { value: chance }));
    return row;
  });
  byId("hint").replaceChildren(make("h3", "", `${state.adviser} would play`), ...rows);
}

async function deal(setup) {
  state = await ask("new", setup);
  byId("setup").close();
  told = [];
  setBusy(true);
  await tell(state.scenes);
  showState();
}

byId("show-hint").onclick = showHint;
byId("show-setup").onclick = () => showSetup(state, deal);
onKeys((key) => {
  const id = { t: "show-hint", n: "show-setup" }[key];
  return id && (() => byId(id).click());
});
for (const kind of ["keydown", "pointerdown"]) {
  const skip = () => {
    hurried = true;
    hurry();
  };
  document.addEventListener(kind, skip, true);
}

load().then(
  () => {
    if (!sessionStorage.getItem("welcomed")) byId("rules").showModal();
    sessionStorage.setItem("welcomed", "yes");
  },
  (error) => (byId("error").textContent = error.message),
);
