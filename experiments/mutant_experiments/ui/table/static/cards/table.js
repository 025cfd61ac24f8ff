// Draws a position. The table to play at and the replay page share this.
"use strict";

const NAMES = { H: "Human", G: "Ghoul", F: "FEV", "?": "Face down" };
const SLOTS = ["n", "e", "s", "w"];
const COMPASS = { n: "north", e: "east", s: "south", w: "west" };
// On a small screen or at a large table, a seat's walls lie in a row.
const SMALL_SCREEN = matchMedia("(max-width: 860px), (max-height: 500px)");

const art = (name) => makeSvg("svg", { "aria-hidden": true }, makeSvg("use", { href: `#art-${name}` }));

function card(face) {
  const back = face === "?";
  const drawn = make("span", back ? "card back" : "card", art(back ? "back" : face));
  drawn.append(make("b", back ? "unseen" : "", NAMES[face]));
  drawn.dataset.face = face;
  return drawn;
}

const beatenNames = (table, face) => [...table.beats[face]].map((wall) => NAMES[wall]).join(", ") || "nothing";

// The three cards as a chain where they beat each other in a ring, and otherwise a line for each.
function drawLegend(table) {
  const legend = document.querySelector(".beats");
  if (!legend) return;
  const picture = (face) => make("span", "", art(face), NAMES[face]);
  const ring = ["H", table.beats.H, table.beats[table.beats.H], "H"];
  const isRing = ring.slice(0, 3).toSorted().join() === "F,G,H" && table.beats[ring[2]] === "H";
  const lines = [..."HGF"].map((face) => `${NAMES[face]} beats ${beatenNames(table, face)}.`);
  const chain = () => ring.flatMap((face, index) => [...(index ? [make("i", "", "beats")] : []), picture(face)]);
  legend.replaceChildren(...(isRing ? chain() : lines.map((line, index) => make("p", "", art("HGF"[index]), line))));
  legend.ariaLabel = lines.join(" ");
}

// A large hand is a stack for each kind of card, so that its cards stay large enough to read.
function drawHand(hand) {
  if (hand.length <= 3) return make("div", "hand", ...[...hand].map(card));
  const stacks = [...new Set(hand)].map((face) => {
    const [stack, count] = [card(face), hand.split(face).length - 1];
    if (count > 1) stack.append(make("i", "", `×${count}`));
    return stack;
  });
  return make("div", "hand", ...stacks);
}

function drawVat(table, seat, number, pushed, turnedUp) {
  const vat = make("div", "vat");
  SLOTS.slice(0, table.walls[number]).forEach((slot, index) => {
    const isHere = (place) => place?.seat === number && place.slot === slot;
    const face = isHere(turnedUp) ? turnedUp.wall : seat.walls[index];
    const place = make("span", `slot ${slot}`, face === "-" ? slot.toUpperCase() : card(face));
    place.id = `wall-${number}-${slot}`;
    place.dataset.slot = slot.toUpperCase();
    place.title = `${COMPASS[slot]} wall`;
    if (isHere(turnedUp)) {
      place.classList.add("turned-up");
      place.append(make("em", "", turnedUp.fell ? "falls" : "holds"));
    } else if (isHere(pushed)) {
      place.append(make("em", "", "pushed"));
    }
    vat.append(place);
  });
  const finished = !seat.walls.slice(0, table.walls[number]).includes("-");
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
  const who = number === viewer && table.people.includes(number) ? "you" : table.agents[number];
  const isFar = viewer !== null && table.sides[viewer] !== side && !table.reaches[viewer][number];
  const about = [isFar && "out of reach", who, team].filter(Boolean).join(", ");
  const limit = table.hand_limits[number];
  // For seats in a row, whose hands have no heading.
  const ownLimit = new Set(table.hand_limits).size > 1 && make("span", "limit", `hand limit ${limit}`);
  const score = position.seats.reduce((sum, its, n) => sum + its.mutants * (table.sides[n] === side), 0);
  const drawn = make(
    "section",
    `seat${state ? " active" : ""}${number === viewer ? " own" : ally ? " ally" : ""}`,
    make("h2", "", `Seat ${number}`, make("small", "", about), ownLimit, make("em", "", state)),
    drawVat(table, seat, number, position.push, turnedUp),
    make(
      "div",
      "holdings",
      make("h3", "", table.teams ? "Team's mutants" : "Mutants"),
      make("p", "score", art("mutant"), make("b", "", score), `of ${table.goals[number]}`),
      make("h3", "", `Hand: ${seat.hand.length}, limit ${limit}`),
      drawHand(seat.hand),
    ),
  );
  drawn.id = `seat-${number}`;
  return drawn;
}

// In a frame, scrollIntoView would also scroll the page around it, such as a notebook.
function scrollToSeat(seat) {
  if (window.parent === window) return seat.scrollIntoView({ block: "nearest" });
  const [shown, wanted] = [byId("seats"), seat].map((element) => element.getBoundingClientRect());
  byId("seats").scrollTop += Math.min(wanted.top - shown.top, Math.max(wanted.bottom - shown.bottom, 0));
}

function drawTable(table, position, viewer, turnedUp = null) {
  const seats = position.seats.map((_, number) => drawSeat(table, position, number, viewer, turnedUp));
  byId("seats").replaceChildren(...seats);
  drawLegend(table);
  const size = () => (seats.length > 4 || SMALL_SCREEN.matches ? "rows" : seats.length > 2 ? "few" : "pair");
  (SMALL_SCREEN.onchange = () => (byId("seats").dataset.size = size()))();
  const watched = turnedUp?.seat ?? position.to_act;
  if (watched !== viewer && seats[watched]) scrollToSeat(seats[watched]);
  const count = (face) => `${position.discards.split(face).length - 1} ${NAMES[face]}`;
  const piles = [`Round ${position.round}`, `Deck ${position.deck.length}`];
  piles.push(`Discards ${["H", "G", "F"].map(count).join(", ")}`);
  byId("piles").replaceChildren(...piles.map((text) => make("span", "", text)));
}
