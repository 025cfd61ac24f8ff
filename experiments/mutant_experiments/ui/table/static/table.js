// Draws a position. The table to play at and the replay page share this.
"use strict";

const NAMES = { H: "Human", G: "Ghoul", F: "FEV", "?": "Face down" };
const SLOTS = ["n", "e", "s", "w"];
const COMPASS = { n: "north", e: "east", s: "south", w: "west" };
const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function art(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(namespace, tag));
  use.setAttribute("href", `#art-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

function card(face) {
  const back = face === "?";
  const drawn = make("span", back ? "card back" : "card", art(back ? "back" : face));
  drawn.append(make("b", back ? "unseen" : "", NAMES[face]));
  drawn.dataset.face = face;
  return drawn;
}

function drawVat(table, seat, number, pushed, turnedUp) {
  const vat = make("div", "vat");
  SLOTS.slice(0, table.walls).forEach((slot, index) => {
    const isHere = (place) => place?.seat === number && place.slot === slot;
    const face = isHere(turnedUp) ? turnedUp.wall : seat.walls[index];
    const place = make("span", `slot ${slot}`, face === "-" ? slot.toUpperCase() : card(face));
    place.id = `wall-${number}-${slot}`;
    place.title = `${COMPASS[slot]} wall`;
    if (isHere(turnedUp)) {
      place.classList.add("turned-up");
      place.append(make("em", "", turnedUp.fell ? "falls" : "holds"));
    } else if (isHere(pushed)) {
      place.append(make("em", "", "pushed"));
    }
    vat.append(place);
  });
  const finished = !seat.walls.slice(0, table.walls).includes("-");
  const kind = seat.fev ? "tank full" : finished ? "tank finished" : "tank";
  vat.append(make("span", kind, make("b", "", seat.fev), "FEV"));
  return vat;
}

function drawSeat(table, position, number, viewer, turnedUp) {
  const seat = position.seats[number];
  const side = table.sides[number];
  const state = position.winners.includes(number) ? "★ wins" : position.to_act === number ? "▶ to play" : "";
  const ally = viewer !== null && table.sides[viewer] === side && viewer !== number;
  const team = table.teams && `${ally ? "your teammate" : `team ${side + 1}`}`;
  const who = number === viewer && table.agents[number] === "person" ? "you" : table.agents[number];
  const score = position.seats.reduce((sum, its, n) => sum + its.mutants * (table.sides[n] === side), 0);
  const hand = make("div", seat.hand.length > 4 ? "hand many" : "hand", ...[...seat.hand].map(card));
  const drawn = make(
    "section",
    `seat${state ? " active" : ""}${number === viewer ? " own" : ""}`,
    make("h2", "", `Seat ${number}`, make("small", "", [who, team].filter(Boolean).join(", ")), make("em", "", state)),
    drawVat(table, seat, number, position.push, turnedUp),
    make(
      "div",
      "holdings",
      make("h3", "", table.teams ? "Team's mutants" : "Mutants"),
      make("p", "score", art("mutant"), make("b", "", score), `of ${table.goals[number]}`),
      make("h3", "", `Hand: ${seat.hand.length}`),
      hand,
    ),
  );
  drawn.id = `seat-${number}`;
  return drawn;
}

function drawTable(table, position, viewer, turnedUp = null) {
  const seats = position.seats.map((_, number) => drawSeat(table, position, number, viewer, turnedUp));
  byId("seats").replaceChildren(...seats);
  byId("seats").dataset.size = seats.length <= 2 ? "pair" : seats.length <= 4 ? "few" : "many";
  const count = (face) => `${position.discards.split(face).length - 1} ${NAMES[face]}`;
  const piles = [`Round ${position.round}`, `Deck ${position.deck.length}`];
  piles.push(`Discards ${["H", "G", "F"].map(count).join(", ")}`);
  byId("piles").replaceChildren(...piles.map((text) => make("span", "", text)));
  const entries = table.rules.flatMap(([term, text]) => [make("dt", "", term), make("dd", "", text)]);
  byId("rules").querySelector("dl").replaceChildren(...entries);
}

function drawLog(scenes) {
  const lines = scenes.flatMap((scene, index) => [
    scene.round !== scenes[index - 1]?.round && make("li", "round", `Round ${scene.round}`),
    make("li", "", scene.text),
  ]);
  byId("log").replaceChildren(...lines.filter(Boolean));
  byId("log").scrollTop = byId("log").scrollHeight;
}

// `actions` is by lower-case key. Typing in a form, and the browser's own shortcuts, are left alone.
function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const busy = document.querySelector("dialog[open]") || event.target.matches("select, input");
    const action = actions(event.key.toLowerCase());
    if (action && !busy && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  });
}

byId("show-rules").onclick = () => byId("rules").showModal();
onKeys((key) => key === "r" && byId("show-rules").onclick);
