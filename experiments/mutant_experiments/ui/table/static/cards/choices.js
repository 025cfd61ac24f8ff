// The card game at the table: its pace, and the person's moves as buttons below the table and on it.
"use strict";

const REPLAY_LABEL = "Review the game";
// In milliseconds: for a move, for a wall that is turned up, and for each of a move's first effects.
const PAUSES = { move: 650, push: 1700, effect: 1100 };
const VAT_VERBS = { wall: "Lay", load: "Load", make: "Make" };

const drawState = (state) => drawTable(state.table, state.position, state.seat);
const drawScene = (state, scene) => drawTable(state.table, scene.position, state.seat, scene.turned_up);

function pauseFor(scene, state) {
  const effects = PAUSES.effect * Math.min(scene.effects.length, 3);
  if (scene.turned_up) return PAUSES.push + effects;
  return (scene.quiet || scene.seat === state.seat ? 0 : PAUSES.move) + effects;
}

// A card in the hand plays itself, if there is only one thing that it can do.
function offerPlainMoves(state, choices, play) {
  for (const held of byId(`seat-${state.seat}`).querySelectorAll(".hand .card")) {
    const uses = choices.filter((choice) => choice.card === held.dataset.face);
    if (uses.length === 1) {
      held.classList.add("playable");
      held.title = uses[0].label;
      held.onclick = () => play(uses[0].move);
    }
  }
  return choices.map((choice, index) => moveButton(choice, digitKey(index), play));
}

// First a card, and then one of the places on the table that are marked for it.
// `placeOf` gives a choice's place, `caption` a card's small print, and `advise` what to do next.
function offerCardThenPlace(state, choices, play, { placeOf, caption, advise }) {
  const faces = [...new Set(choices.map((choice) => choice.card))];
  const pickers = faces.map((face) => button("pick", face, () => pick(face), card(face), caption && make("small", "", caption(face))));
  const advice = make("span", "advice");
  function pick(face) {
    pickers.forEach((picker, index) => picker.setAttribute("aria-pressed", faces[index] === face));
    advice.textContent = advise(face);
    document.querySelectorAll(".target").forEach((target) => target.remove());
    choices
      .filter((choice) => choice.card === face)
      .forEach((choice, index) => {
        const target = button("target", digitKey(index), () => play(choice.move), VAT_VERBS[choice.kind] && make("b", "", VAT_VERBS[choice.kind]));
        target.dataset.move = choice.move;
        target.title = target.ariaLabel = choice.label;
        placeOf(choice).append(target);
      });
  }
  for (const held of byId(`seat-${state.seat}`).querySelectorAll(".hand .card")) {
    if (!faces.includes(held.dataset.face)) continue;
    held.classList.add("playable");
    held.onclick = () => pick(held.dataset.face);
  }
  pick(faces[0]);
  return [...pickers, advice];
}

function offerPushes(state, choices, play) {
  return offerCardThenPlace(state, choices, play, {
    placeOf: ({ seat, slot }) => byId(`wall-${seat}-${slot}`),
    caption: (face) => `beats ${beatenNames(state.table, face)}`,
    advise: (face) => `Now choose a marked wall to push ${NAMES[face]} at.`,
  });
}

// In a team, a button for each card in each vat would fill a phone's screen.
function offerVats(state, choices, play) {
  return offerCardThenPlace(state, choices, play, {
    placeOf: ({ seat }) => byId(`seat-${seat}`).querySelector(".vat"),
    advise: (face) => `Now choose a marked vat for ${NAMES[face]}.`,
  });
}

// Scrolls as many of the marked places into view as fit. The own seat is always in view.
function scrollToTargets() {
  const seats = [...document.querySelectorAll(".seat:not(.own):has(.target)")];
  for (const seat of [seats.at(-1), seats[0]]) seat?.scrollIntoView({ block: "nearest" });
}

// All of the seat's cards, each of which is marked as a wall or as a hand card.
function offerMix(state, choices, play) {
  const seat = state.position.seats[state.seat];
  const walls = seat.walls.replaceAll("-", "");
  const faces = [...walls, ...seat.hand];
  let chosen = [...walls].map((_, index) => index);
  const cards = () => [..."HGF"].map((face) => face.repeat(chosen.filter((i) => faces[i] === face).length));
  const match = () => choices.find((choice) => choice.cards === cards().join(""));
  const confirm = button("main", "M", () => play(match().move), make("span"));
  const toggles = faces.map((face, index) =>
    button("pick", digitKey(index), () => toggle(index), card(face), make("small")),
  );
  function toggle(index) {
    chosen = chosen.includes(index) ? chosen.filter((other) => other !== index) : [...chosen, index];
    refresh();
  }
  function refresh() {
    toggles.forEach((each, index) => {
      each.setAttribute("aria-pressed", chosen.includes(index));
      each.querySelector("small").textContent = chosen.includes(index) ? "wall" : "hand";
    });
    const more = walls.length - chosen.length;
    confirm.disabled = more !== 0;
    confirm.dataset.move = match()?.move ?? "";
    confirm.firstChild.textContent = more === 0 ? "Mix these walls" : `Choose ${Math.abs(more)} ${more > 0 ? "more" : "fewer"}`;
  }
  refresh();
  return [...toggles, confirm];
}

function offerChoices(state, play) {
  const pass = state.choices.find((choice) => choice.kind === "pass");
  const others = state.choices.filter((choice) => choice !== pass);
  const vats = new Set(others.map(({ seat }) => seat));
  const offer = { push: offerPushes, mix: offerMix }[state.position.phase] ?? (vats.size > 1 ? offerVats : offerPlainMoves);
  const passing = pass ? [moveButton(pass, "P", play, "")] : [];
  byId("choices").replaceChildren(...(others.length ? offer(state, others, play) : []), ...passing);
  scrollToTargets();
}
