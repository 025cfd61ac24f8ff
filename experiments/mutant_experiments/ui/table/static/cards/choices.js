// The card game at the table: its pace, and the person's moves as buttons below the table and on it.
"use strict";

const REPLAY_LABEL = "Review the game";
// In milliseconds: for a move, and for a wall that is turned up.
const PAUSES = { move: 650, push: 1700 };

const drawState = (state) => drawTable(state.table, state.position, state.seat);
const drawScene = (state, scene) => drawTable(state.table, scene.position, state.seat, scene.turned_up);

function pauseFor(scene, state) {
  if (scene.turned_up) return PAUSES.push;
  return scene.quiet || scene.seat === state.seat ? 0 : PAUSES.move;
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

// First a card, and then one of the walls on the table.
function offerPushes(state, choices, play) {
  const faces = [...new Set(choices.map((choice) => choice.card))];
  const beats = (face) => make("small", "", `beats ${NAMES[state.table.beats[face]]}`);
  const pickers = faces.map((face) => button("pick", face, () => pick(face), card(face), beats(face)));
  const advice = make("span", "advice");
  function pick(face) {
    pickers.forEach((picker, index) => picker.setAttribute("aria-pressed", faces[index] === face));
    advice.textContent = `Now choose a marked wall to push ${NAMES[face]} at.`;
    document.querySelectorAll(".target").forEach((target) => target.remove());
    choices
      .filter((choice) => choice.card === face)
      .forEach((choice, index) => {
        const target = button("target", digitKey(index), () => play(choice.move));
        target.dataset.move = choice.move;
        target.title = target.ariaLabel = choice.label;
        byId(`wall-${choice.seat}-${choice.slot}`).append(target);
      });
  }
  for (const held of byId(`seat-${state.seat}`).querySelectorAll(".hand .card")) {
    held.classList.add("playable");
    held.onclick = () => pick(held.dataset.face);
  }
  pick(faces[0]);
  return [...pickers, advice];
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
  const offer = { push: offerPushes, mix: offerMix }[state.position.phase] ?? offerPlainMoves;
  const passing = pass ? [moveButton(pass, "P", play, "")] : [];
  byId("choices").replaceChildren(...offer(state, others, play), ...passing);
}
