// Wasteland at the table: its pace, and the person's moves as buttons and on the map.
"use strict";

const REPLAY_LABEL = "Watch the replay";
// In milliseconds: for a step, and for a move of which something came.
const PAUSES = { step: 60, event: 600 };
const ARROWS = { north: ["arrowup", "↑"], west: ["arrowleft", "←"], south: ["arrowdown", "↓"], east: ["arrowright", "→"] };
const MENU_KEYS = { pack: "P", skills: "S", shop: "B" };
let openMenu = null;

function drawScene(state, scene) {
  drawMap(state.table, scene.position, state.seat);
  drawVitals(state.table, scene.position, state.seat);
  for (const id of ["menu", "pointed"]) byId(id).replaceChildren();
}

function drawState(state) {
  drawScene(state, state);
  drawSheet(state);
  byId("goal").textContent = state.goal;
  byId("map").onclick = byId("map").onpointermove = null;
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
function offerOnMap(state, play) {
  const { position, seat } = state;
  const isHostile = (at) => position.mobs.some((mob) => sameSquare(mob.at, at) && mob.hostile_to.includes(seat));
  const direct = state.choices.filter(({ kind, at, crime }) => at && !crime && (kind === "choose" || (kind === "attack" && isHostile(at))));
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
    const last = steps.at(-1);
    const way = last && `Walk: ${last.ap} AP${last.rads ? `, ${last.rads} rads` : ""}.`;
    byId("pointed").textContent = [describeSquare(at), choiceAt(at)?.label ?? way].filter(Boolean).join(" ");
  }
  byId("map").onpointermove = (event) => event.pointerType === "mouse" && point(squareAt(event));
  byId("map").onclick = async (event) => {
    const at = squareAt(event);
    if (choiceAt(at)) return play(choiceAt(at).move);
    await walk(stepsTo(at));
    // A finger cannot point without walking, so it learns what is there afterwards.
    if (!isBusy()) byId("pointed").textContent = withDeathWarnings((hasMovedOn(state) && latestEvents()) || describeSquare(at));
  };
}

const hasMovedOn = (before) => before !== state;
// Over the map, with a warning of each step that would kill.
const withDeathWarnings = (text) => [text, ...state.choices.filter(({ deadly }) => deadly).map(({ label }) => `${label}.`)].join(" ").trim();

// What the person's last move brought, and what the others then did to them. A phone's log is too short to keep it in view.
function latestEvents() {
  const loaded = state.scenes.length === state.moves;
  return (loaded ? state.scenes.slice(-1) : state.scenes).filter(({ yours }) => yours).map(({ text }) => text).join(" ");
}

function offerArrows(state, play) {
  const arrows = Object.entries(ARROWS).map(([direction, [key, sign]]) => {
    const choice = state.choices.find(({ move }) => move === `move ${direction}`);
    const drawn = moveButton({ move: `move ${direction}`, label: sign }, "", play, choice?.deadly ? `${direction} deadly` : direction);
    drawn.dataset.key = key;
    drawn.title = drawn.ariaLabel = choice?.label ?? `The way ${direction} is shut, or costs more AP than are left`;
    drawn.disabled = !choice;
    return drawn;
  });
  return make("div", "arrows", ...arrows);
}

function offerChoices(state, play) {
  const listed = (menu) => state.choices.filter((choice) => choice.menu === menu && !["move", "end"].includes(choice.kind));
  const menus = Object.keys(MENU_KEYS).filter((menu) => listed(menu).length);
  if (!menus.includes(openMenu)) openMenu = null;
  const buttons = (menu, keyed, className) => listed(menu).map((choice, index) => moveButton(choice, keyed ? digitKey(index) : "", play, choice.crime ? `${className} crime` : className));
  const openers = menus.map((menu) => {
    const toggle = () => {
      openMenu = openMenu === menu ? null : menu;
      offerChoices(state, play);
    };
    const drawn = button("", MENU_KEYS[menu], toggle, menu[0].toUpperCase() + menu.slice(1));
    drawn.setAttribute("aria-pressed", menu === openMenu);
    return drawn;
  });
  byId("menu").replaceChildren(...(openMenu ? buttons(openMenu, true, "") : []));
  const end = state.choices.find(({ kind }) => kind === "end");
  const deeds = make("div", "deeds", ...buttons(undefined, !openMenu, "deed"));
  const spent = !state.choices.some(({ kind }) => kind === "move");
  const always = end && make("div", "always", ...openers, moveButton(end, "E", play, spent ? "main" : ""));
  byId("choices").replaceChildren(...(end ? [offerArrows(state, play), always] : []), deeds);
  byId("pointed").textContent = withDeathWarnings(latestEvents());
  byId("pointed").onclick = () => byId("pointed").replaceChildren();
  offerOnMap(state, play);
}
