// Wasteland at the table: its pace, and the person's moves as buttons and on the map.
"use strict";

const REPLAY_LABEL = "Watch the replay";
// In milliseconds: for a step, and for a move of which something came.
const PAUSES = { step: 60, event: 600 };
const ARROWS = { north: ["arrowup", "↑"], west: ["arrowleft", "←"], south: ["arrowdown", "↓"], east: ["arrowright", "→"] };
const MENU_KEYS = { pack: "P", skills: "S", shop: "B" };
let openMenu = null;
let lastPointerType = "mouse";

function drawScene(state, scene) {
  drawMap(state.table, scene.position, state.seat);
  drawVitals(state.table, scene.position, state.seat);
  for (const id of ["menu", "pointed"]) byId(id).replaceChildren();
}

function drawState(state) {
  drawScene(state, state);
  drawSheet(state);
  byId("goal").textContent = state.goal;
  byId("confirm").close();
  openMenu = null;
  offerInspection();
}

// Every button plays through this, and so do the rows of a hint.
async function chooseMove(move) {
  if (isBusy()) return;
  const choice = state.choices.find((each) => each.move === move);
  if (choice?.confirm && !(await confirmChoice(choice))) return;
  return play(move);
}

// Writes over the map. A tap on the note puts it away.
function showNote(text, ...buttons) {
  const close = Object.assign(make("span", "close", "×"), { ariaHidden: "true" });
  byId("pointed").replaceChildren(...(text || buttons.length ? [close, make("p", "", text), ...buttons] : []));
  byId("pointed").scrollTop = 0;
}

// While the person has no move, the map can still be read.
function offerInspection() {
  byId("map").onclick = (event) => showNote(describeSquare(squareAt(event)));
  byId("map").onpointermove = (event) => event.pointerType === "mouse" && showNote(describeSquare(squareAt(event)));
}

function pauseFor(scene, state) {
  if (!scene.position || (scene.seat === state.seat && scene.position.to_act === state.seat)) return 0;
  return scene.quiet ? PAUSES.step : PAUSES.event;
}

const actorOf = ({ position, seat }) =>
  [position.heroes[seat], ...position.heroes[seat].companions].find(({ at }) => at && sameSquare(at, position.acting_at));

// Takes the steps in turn. It stops when something happens, when the AP run out, before a deadly step, and at any key or click.
async function walk(steps) {
  for (const { direction, at } of steps) {
    const move = `move ${direction}`;
    if (!state.choices.some((choice) => choice.move === move && !choice.deadly)) return;
    const undisturbed = await play(move);
    if (!undisturbed || state.scenes.length > 1 || !state.scenes[0].quiet || !sameSquare(state.position.acting_at, at)) return;
  }
}

// A click never commits a crime: it attacks only a hostile mob, and none that it is a crime to kill.
// A finger cannot point, so a tap on a piece only describes it, and offers the move as a button.
function offerOnMap(state) {
  const { position, seat } = state;
  const isHostile = (at) => position.mobs.some((mob) => sameSquare(mob.at, at) && mob.hostile_to.includes(seat));
  const direct = state.choices.filter(({ kind, at, crime, futile }) => at && !crime && !futile && (kind === "choose" || (kind === "attack" && isHostile(at))));
  byId("offers").replaceChildren(...direct.map(({ at }) => svgSquare(at, "offer")));
  const choiceAt = (at) => direct.find((choice) => sameSquare(choice.at, at));
  const stepsTo = (at) => (position.phase === "act" && !choiceAt(at) ? routeTo(state, at) : []);
  let pointed = null;
  function point(at) {
    if (isBusy() || sameSquare(at, pointed)) return;
    const [steps, ap] = [stepsTo((pointed = at)), actorOf(state)?.ap];
    byId("route").replaceChildren(
      ...steps.map((step) => makeSvg("circle", { class: step.ap > ap ? "later" : "", cx: step.at[0] + 0.5, cy: step.at[1] + 0.5, r: 0.14 })),
    );
    showNote([describeSquare(at), choiceAt(at)?.label ?? walkLabel(steps)].filter(Boolean).join(" "));
  }
  async function act(at) {
    if (choiceAt(at)) return chooseMove(choiceAt(at).move);
    await walk(stepsTo(at));
    if (!isBusy()) showNote(withDeathWarnings((hasMovedOn(state) && latestEvents()) || describeSquare(at)));
  }
  byId("map").onpointermove = (event) => event.pointerType === "mouse" && point(squareAt(event));
  byId("map").onclick = (event) => {
    if (openMenu) return showMenu(null);
    const at = squareAt(event);
    if (lastPointerType === "mouse" || position.phase !== "act" || !describeSquare(at)) return act(at);
    const label = choiceAt(at)?.label ?? walkLabel(stepsTo(at));
    // The second half of a double tap may land on the button that the first half brought up.
    const offer = label && button("", "", ({ detail }) => detail < 2 && act(at), label);
    showNote(describeSquare(at), ...(offer ? [offer] : []));
  };
}

function walkLabel(steps) {
  const last = steps.at(-1);
  return last && `Walk there: ${last.ap} AP${last.rads ? `, ${last.rads} rads` : ""}.`;
}

const hasMovedOn = (before) => before !== state;
// Over the map, with a warning of each step that would kill.
const withDeathWarnings = (text) => [text, ...state.choices.filter(({ deadly }) => deadly).map(({ label }) => `${label}.`)].join(" ").trim();

// What the person's last move brought, and what the others then did to them. A phone's log is too short to keep it in view.
function latestEvents() {
  return sceneLog.filter(({ yours, moves }) => yours && moves > state.missed).map(({ text }) => text).join(" ");
}

function offerArrows(state) {
  const arrows = Object.entries(ARROWS).map(([direction, [key, sign]]) => {
    const choice = state.choices.find(({ move }) => move === `move ${direction}`);
    const drawn = moveButton({ move: `move ${direction}`, label: sign }, "", chooseMove, choice?.deadly ? `${direction} deadly` : direction);
    drawn.dataset.key = key;
    drawn.title = drawn.ariaLabel = choice?.label ?? `The way ${direction} is shut, or costs more AP than are left`;
    drawn.disabled = !choice;
    return drawn;
  });
  return make("div", "arrows", ...arrows);
}

// Draws the buttons with one menu open, or for null with none. The digits go to the open menu.
function showMenu(wanted) {
  openMenu = wanted;
  const listed = (menu) => state.choices.filter((choice) => choice.menu === menu && !["move", "end"].includes(choice.kind));
  const buttons = (menu, keyed, className) =>
    listed(menu).map((choice, index) => {
      const classes = [className, ...["crime", "futile"].filter((flag) => choice[flag])];
      return moveButton(choice, keyed ? digitKey(index) : "", chooseMove, classes.join(" "));
    });
  const openers = Object.keys(MENU_KEYS).filter((menu) => listed(menu).length).map((menu) => {
    const drawn = button("", MENU_KEYS[menu], () => showMenu(openMenu === menu ? null : menu), menu[0].toUpperCase() + menu.slice(1));
    drawn.setAttribute("aria-pressed", menu === openMenu);
    return drawn;
  });
  byId("menu").replaceChildren(...(openMenu ? buttons(openMenu, true, "") : []));
  byId("menu").scrollTop = 0;
  const end = state.choices.find(({ kind }) => kind === "end");
  const deeds = make("div", "deeds", ...buttons(undefined, !openMenu, "deed"));
  const spent = !state.choices.some(({ kind }) => kind === "move");
  const always = end && make("div", "always", ...openers, moveButton(end, "E", chooseMove, spent ? "main" : ""));
  byId("choices").replaceChildren(...(end ? [offerArrows(state), always] : []), deeds);
}

function offerChoices(state) {
  showMenu(null);
  showNote(withDeathWarnings(latestEvents()));
  offerOnMap(state);
}

// Closes what lies on top: a menu, the sheet where it covers the map, or the note.
function closeTopmost() {
  if (openMenu) showMenu(null);
  else if (byId("show-sheet").getAttribute("aria-pressed") === "true") byId("show-sheet").click();
  else showNote("");
}

onKeys((key) => key === "escape" && closeTopmost);
byId("map").onpointerdown = (event) => (lastPointerType = event.pointerType);
byId("pointed").onclick = ({ target }) => target.matches("p, .close") && showNote("");
