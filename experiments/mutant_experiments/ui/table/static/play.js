// Plays a game that the server keeps, and shows the others' moves one by one.
// A game's own scripts give `drawState`, `drawScene`, `pauseFor`, `offerChoices` and `REPLAY_LABEL`.
"use strict";

let state = null;
let sceneLog = [];

function setBusy(busy) {
  document.body.dataset.busy = busy;
  byId("show-hint").disabled = busy || !state.choices.length;
  byId("show-setup").disabled = busy;
  for (const id of ["choices", "hint", "error"]) byId(id).replaceChildren();
  if (busy) clickHasActed = true;
}

// Plays the scenes of a server response one by one. Returns false if a key or click skipped them.
async function animateScenes(request) {
  let [skipped, wake] = [false, () => {}];
  skipAhead = () => {
    skipped = true;
    wake();
  };
  state = await request;
  for (const scene of state.scenes) {
    sceneLog.push(scene);
    const pause = skipped ? 0 : pauseFor(scene, state);
    if (!pause) continue;
    drawScene(state, scene);
    drawLog(sceneLog);
    byId("prompt").textContent = scene.text;
    await new Promise((resolve) => setTimeout((wake = resolve), pause));
  }
  showState();
  return !skipped;
}

function showState() {
  setBusy(false);
  drawRules(state.table);
  drawState(state);
  drawLog(sceneLog);
  byId("prompt").textContent = state.failure ? "The game cannot go on." : state.prompt;
  byId("error").textContent = state.failure ? asSentence(state.failure) : "";
  if (state.choices.length) return offerChoices(state, play);
  const again = button(state.failure ? "main" : "", "", byId("show-setup").onclick, "Play again");
  const watch = button("main", "W", openReplay, REPLAY_LABEL);
  byId("choices").append(...(state.failure ? [again] : [watch, again, button("", "", save, "Save the replay")]));
}

async function load() {
  state = await callApi("state");
  sceneLog = [...state.scenes];
  showState();
}

// The page may be behind, so it catches up before it says what went wrong.
async function showError(error) {
  await load().catch(showState);
  byId("error").textContent = `${error.message}${error.stale ? " This tab has caught up." : ""}`;
}

async function play(move) {
  if (isBusy()) return;
  setBusy(true);
  return animateScenes(callApi("move", { move, game: state.game, moves: state.moves })).catch(showError);
}

async function showHint() {
  const stateAtRequest = state;
  let chances;
  try {
    chances = await callApi(`hint?game=${state.game}&moves=${state.moves}`);
  } catch (error) {
    if (stateAtRequest !== state || isBusy()) return;
    await showError(error);
    return error.stale && state !== stateAtRequest && state.choices.length && showHint();
  }
  if (stateAtRequest !== state || isBusy()) return;
  const likely = state.choices.filter(({ move }) => chances[move] >= 0.005);
  likely.sort((one, other) => chances[other.move] - chances[one.move]);
  const rows = likely.slice(0, 6).map((choice) => {
    const row = moveButton({ ...choice, label: make("span", "", choice.label) }, "", window.chooseMove ?? play, "likely");
    const value = chances[choice.move];
    row.prepend(make("b", "", `${Math.round(100 * value)}%`), Object.assign(make("progress"), { value }));
    return row;
  });
  byId("hint").replaceChildren(make("h3", "", `${state.adviser} would play`), ...rows);
}

function openReplay() {
  byId("hint").replaceChildren(make("p", "", "Opening the replay…"));
  location.assign("/replay");
}

async function save() {
  try {
    const href = URL.createObjectURL(await (await fetchApi(`replay?game=${state.game}`)).blob());
    Object.assign(make("a"), { href, download: "game.json" }).click();
  } catch (error) {
    return showError(error);
  }
  const now = Object.assign(make("a", "", "Watch it now"), { href: "/replay" });
  byId("hint").replaceChildren(make("p", "", "Saved. ", now, ", or later with: ", make("code", "", "mutant replay game.json")));
}

async function deal(setup) {
  const dealt = await callApi("new", setup);
  byId("setup").close();
  sceneLog = [];
  setBusy(true);
  await animateScenes(dealt);
}

byId("show-hint").onclick = showHint;
byId("show-setup").onclick = () => showSetup(state, deal);
onKeys((key) => {
  const id = { t: "show-hint", n: "show-setup" }[key];
  return id && (() => byId(id).click());
});

// The browser's Back button may bring back the page as it was left.
window.onpageshow = (event) => event.persisted && load().catch(showError);

load().then(
  () => {
    if (!sessionStorage.getItem("welcomed")) openDialog(byId("rules"));
    sessionStorage.setItem("welcomed", "yes");
  },
  (error) => (byId("error").textContent = error.message),
);
