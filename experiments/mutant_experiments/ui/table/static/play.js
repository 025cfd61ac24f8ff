// Plays a game that the server keeps, and shows the others' moves one by one.
// A game's own scripts give `drawState`, `drawScene`, `pauseFor`, `offerChoices` and `WATCH`.
"use strict";

let state = null;
let told = [];

function setBusy(busy) {
  document.body.dataset.busy = busy;
  byId("show-hint").disabled = busy || !state.choices.length;
  byId("show-setup").disabled = busy;
  for (const id of ["choices", "hint", "error"]) byId(id).replaceChildren();
  if (busy) clickHasActed = true;
}

// Shows what `request` brings about. Any key or click skips to its end, and then this is false.
async function tell(request) {
  let [hurried, wake] = [false, () => {}];
  skipAhead = () => {
    hurried = true;
    wake();
  };
  state = await request;
  for (const scene of state.scenes) {
    told.push(scene);
    const pause = hurried ? 0 : pauseFor(scene, state);
    if (!pause) continue;
    drawScene(state, scene);
    drawLog(told);
    byId("prompt").textContent = scene.text;
    await new Promise((resolve) => setTimeout((wake = resolve), pause));
  }
  showState();
  return !hurried;
}

function showState() {
  setBusy(false);
  drawRules(state.table);
  drawState(state);
  drawLog(told);
  byId("prompt").textContent = state.failure ? "The game cannot go on." : state.prompt;
  byId("error").textContent = state.failure ? sentence(state.failure) : "";
  if (state.choices.length) return offerChoices(state, play);
  const again = button(state.failure ? "main" : "", "", byId("show-setup").onclick, "Play again");
  const watch = button("main", "W", openReplay, WATCH);
  byId("choices").append(...(state.failure ? [again] : [watch, again, button("", "", save, "Save the replay")]));
}

async function load() {
  state = await ask("state");
  told = [...state.scenes];
  showState();
}

// The page may be behind, so it catches up before it says what went wrong.
async function explain(error) {
  await load().catch(showState);
  byId("error").textContent = `${error.message}${error.stale ? " This tab has caught up." : ""}`;
}

async function play(move) {
  if (isBusy()) return;
  setBusy(true);
  return tell(ask("move", { move, game: state.game, moves: state.moves })).catch(explain);
}

async function showHint() {
  const asked = state;
  let chances;
  try {
    chances = await ask(`hint?game=${state.game}&moves=${state.moves}`);
  } catch (error) {
    if (asked !== state || isBusy()) return;
    await explain(error);
    return error.stale && state !== asked && state.choices.length && showHint();
  }
  if (asked !== state || isBusy()) return;
  const likely = state.choices.filter(({ move }) => chances[move] >= 0.005);
  likely.sort((one, other) => chances[other.move] - chances[one.move]);
  const rows = likely.slice(0, 6).map((choice) => {
    const row = moveButton({ ...choice, label: make("span", "", choice.label) }, "", play, "likely");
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
    const href = URL.createObjectURL(await (await fetchAnswer(`replay?game=${state.game}`)).blob());
    Object.assign(make("a"), { href, download: "game.json" }).click();
  } catch (error) {
    return explain(error);
  }
  const now = Object.assign(make("a", "", "Watch it now"), { href: "/replay" });
  byId("hint").replaceChildren(make("p", "", "Saved. ", now, ", or later with: ", make("code", "", "mutant replay game.json")));
}

async function deal(setup) {
  const dealt = await ask("new", setup);
  byId("setup").close();
  told = [];
  setBusy(true);
  await tell(dealt);
}

byId("show-hint").onclick = showHint;
byId("show-setup").onclick = () => showSetup(state, deal);
onKeys((key) => {
  const id = { t: "show-hint", n: "show-setup" }[key];
  return id && (() => byId(id).click());
});

// The browser's Back button may bring back the page as it was left.
window.onpageshow = (event) => event.persisted && load().catch(explain);

load().then(
  () => {
    if (!sessionStorage.getItem("welcomed")) openDialog(byId("rules"));
    sessionStorage.setItem("welcomed", "yes");
  },
  (error) => (byId("error").textContent = error.message),
);
