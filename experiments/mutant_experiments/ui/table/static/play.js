// Plays a game that the server keeps: shows the others' moves one by one, and keeps up with the server.
// A game's own scripts give `drawState`, `drawScene`, `pauseFor`, `offerChoices` and `REPLAY_LABEL`.
"use strict";

// In milliseconds: how long an answer may take before it counts as lost, and the pause before the next try.
const PATIENCE = { answer: 10_000, retry: 1000 };
// The statuses that mean "ask again": no answer, too many requests, a server that is closing or busy.
const TRANSIENT = [0, 429, 502, 503];
const TITLE = document.title;

let state = null;
let sceneLog = [];
let skipped = false;
let wakeFromPause = () => {};

skipAhead = () => {
  skipped = true;
  wakeFromPause();
};

// While the page is busy, it takes no move, and only one task changes `state`.
function setBusy(busy) {
  document.body.dataset.busy = busy;
  byId("show-hint").disabled = busy || !state.choices.length;
  byId("show-setup").disabled = busy;
  if (!busy) return;
  for (const id of ["choices", "hint", "error"]) byId(id).replaceChildren();
  [clickHasActed, skipped] = [true, false];
}

function showError(text) {
  byId("error").textContent = byId("cover").querySelector(".error").textContent = text;
}

// Asks until an answer comes, and says meanwhile that the connection is lost.
async function persist(ask) {
  for (;;) {
    try {
      const answer = await ask();
      byId("connection").textContent = "";
      return answer;
    } catch (error) {
      const resume = state?.host?.resume ? ` If it has stopped, go on with:\n${state.host.resume}` : "";
      const text = TRANSIENT.includes(error.status) ? `The table does not answer. This page keeps trying.${resume}` : error.message;
      byId("connection").textContent = error.status === 503 ? "" : text;
      await sleep(PATIENCE.retry);
    }
  }
}

// Returns the state with the scenes that this page lacks. On a shared screen, it stays with `seat` until another person is to decide.
function fetchState(seat = state?.seat ?? null) {
  const since = seat !== null && seat === state.seat ? state.moves : 0;
  const query = state ? `?game=${state.game}&since=${since}${seat === null ? "" : `&uncover=${seat}`}` : "";
  return persist(() => callApi(`state${query}`, null, PATIENCE.answer));
}

function showLog() {
  const opening = state.opening ? [{ turn: -1, round: 1, done: state.opening }] : [];
  drawLog([...opening, ...sceneLog]);
}

// Plays scenes one by one, from the one after `seen` moves on. Returns whether any had a pause, or would have had.
async function animate(scenes, seen) {
  let paused = false;
  for (const scene of scenes) {
    sceneLog.push(scene);
    const pause = scene.moves > seen && pauseFor(scene, state);
    paused ||= Boolean(pause);
    if (!pause || skipped || document.hidden) continue;
    drawScene(state, scene);
    showLog();
    drawNotice(scene.notice);
    byId("prompt").textContent = scene.text;
    await new Promise((resolve) => setTimeout((wakeFromPause = resolve), pause));
  }
  return paused;
}

// Only a new page is sure to hold nothing of the last person's, in its elements or in its variables.
function reloadPage() {
  document.body.hidden = true;
  location.reload();
  return new Promise(() => {});
}

// Goes over to the next state, and ends the page's being busy. Returns false if a key or click skipped ahead.
// `isOwnMove` says that the person expects new choices.
async function present(next, isOwnMove = false) {
  const isFirst = state === null;
  const hadView = !isFirst && state.seat !== null;
  if (next.page !== document.body.dataset.page || (hadView && next.seat === null)) return reloadPage();
  const isNewView = next.game !== state?.game || next.seat !== state.seat;
  if (isNewView) sceneLog = [];
  // A new view goes on from its person's last move, and a page that was just opened starts at the present.
  const seen = isFirst ? next.moves : isNewView ? next.missed : state.moves;
  state = next;
  showCover(state.seat === null);
  // The next person is shown the agents' moves, so this one sees only what came of their own.
  const passesOn = state.shared && state.seat !== null && ![null, state.seat].includes(state.to_act);
  const paused = await animate(passesOn ? state.scenes.slice(0, 1) : state.scenes, seen);
  if (passesOn) return reloadPage();
  const undisturbed = !skipped;
  showState();
  // A cover is a new page too, on which the second half of a double click would land.
  const isWaiting = state.seat !== null && !(state.choices.length || state.over || state.failure);
  if (!isWaiting && (isFirst ? state.shared : paused || !isOwnMove)) await settle();
  setBusy(false);
  return undisturbed;
}

function endButtons() {
  const again = state.host && button(state.failure ? "main" : "", "", byId("show-setup").onclick, "Play again");
  if (state.failure) return state.host ? [again, button("", "", byId("show-seats").onclick, "Replace the agent")] : [];
  return [button("main", "W", openReplay, REPLAY_LABEL), again, button("", "", save, "Save the replay")].filter(Boolean);
}

// Draws what can change while the game stands still, such as who is connected.
function showStatus() {
  drawSeats(state);
  byId("show-setup").hidden = !state.host;
  byId("prompt").textContent = state.prompt;
  if (state.seat === null) drawCover(state, uncover, endButtons());
  document.title = KEY && state.choices.length ? `Your turn: ${TITLE}` : TITLE;
}

function showState() {
  drawRules(state.table);
  showStatus();
  const unsaved = state.host?.save_error && `The game could not be saved: ${state.host.save_error}. Each move tries again.`;
  showError(state.failure ? asSentence(state.failure) : unsaved || "");
  if (state.seat === null) return;
  drawState(state);
  showLog();
  drawNotice(state.notice);
  if (state.choices.length) offerChoices(state, play);
  else if (state.over || state.failure) byId("choices").append(...endButtons());
}

// After a request that failed, the page may be behind. It catches up, and then says what is left to say.
async function catchUp(error) {
  const before = state;
  if (!isBusy()) setBusy(true);
  await present(await fetchState());
  const wentOn = state.game !== before.game || state.moves !== before.moves;
  if (state.failure || (TRANSIENT.includes(error.status) && wentOn)) return;
  if (TRANSIENT.includes(error.status)) showError("That did not reach the table. Try it again.");
  else showError(`${error.message}${error.status === 409 ? " This tab has caught up." : ""}`);
}

async function play(move) {
  if (isBusy()) return;
  setBusy(true);
  const answer = callApi("move", { move, game: state.game, moves: state.moves, wait: false }, PATIENCE.answer);
  return answer.then((next) => present(next, true), catchUp);
}

async function uncover() {
  setBusy(true);
  await present(await fetchState(state.to_act));
}

// Follows the table for as long as the page is open.
async function watch() {
  for (;;) {
    const { version } = await persist(async () => JSON.parse(await fetchText(`/changes?version=${state.version}`, null, PATIENCE.answer)));
    while (isBusy()) await sleep(50);
    if (version === state.version) continue;
    const [before, next] = [state, await fetchState()];
    if (isBusy() || state !== before) continue;
    const facts = ({ game, moves, seat, table, failure }) => JSON.stringify([game, moves, seat, table.agents, failure]);
    if (facts(next) === facts(state)) {
      // The person may be halfway through choosing, so their choices stay as they are.
      Object.assign(state, { version: next.version, prompt: next.prompt, host: next.host });
      showStatus();
    } else {
      setBusy(true);
      await present(next);
    }
  }
}

async function showHint() {
  const stateAtRequest = state;
  let chances;
  try {
    chances = await callApi(`hint?game=${state.game}&moves=${state.moves}`);
  } catch (error) {
    if (stateAtRequest !== state || isBusy()) return;
    if (error.status !== 409) return showError(error.message);
    await catchUp(error);
    return state.choices.length && showHint();
  }
  if (stateAtRequest !== state || isBusy()) return;
  const likely = state.choices.filter(({ move }) => chances[move] >= 0.005);
  likely.sort((one, other) => chances[other.move] - chances[one.move]);
  const rows = likely.slice(0, 6).map((choice) => {
    const choose = (move) => (window.chooseMove ?? play)(move);
    const row = moveButton({ ...choice, label: make("span", "", choice.label) }, "", choose, "likely");
    const value = chances[choice.move];
    row.prepend(make("b", "", `${Math.round(100 * value)}%`), Object.assign(make("progress"), { value }));
    return row;
  });
  const caveat = state.adviser_caveat && ` this. ${state.adviser_caveat}`;
  byId("hint").replaceChildren(make("h3", "", `${state.adviser} would play`, caveat), ...rows);
}

function openReplay() {
  byId("hint").replaceChildren(make("p", "", "Opening the replay…"));
  location.assign(withKey("/replay"));
}

async function save() {
  try {
    const file = new Blob([await fetchText(`/api/replay?game=${state.game}`)], { type: "application/json" });
    Object.assign(make("a"), { href: URL.createObjectURL(file), download: "game.json" }).click();
  } catch (error) {
    return isBusy() || catchUp(error);
  }
  const now = Object.assign(make("a", "", "Watch it now"), { href: withKey("/replay") });
  byId("hint").replaceChildren(make("p", "", "Saved. ", now, ", or later with: ", make("code", "", "mutant replay game.json")));
}

// The page learns of the new game as it does of any change, also if this answer is lost.
async function deal(setup) {
  const { game } = state;
  await callApi("new", { ...setup, game, wait: false }).catch((error) => {
    if (state.game === game) throw error;
  });
  byId("setup").close();
}

byId("show-hint").onclick = showHint;
byId("show-setup").onclick = () => showSetup(state, deal);
onKeys((key) => {
  const control = byId({ t: "show-hint", n: "show-setup" }[key]);
  return control && !control.hidden && (() => control.click());
});

// The browser's Back button may bring back the page as it was left.
window.onpageshow = (event) => event.persisted && reloadPage();

async function start() {
  await present(await fetchState());
  const hasLinksToHandOut = state.host?.links && state.seat === null;
  if (!sessionStorage.getItem("welcomed")) openDialog(byId(hasLinksToHandOut ? "seating" : "rules"));
  sessionStorage.setItem("welcomed", "yes");
  await watch();
}

start();
