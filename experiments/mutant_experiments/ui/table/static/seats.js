// The host's dialog of the seats: each person's link, and handing a seat to an agent or back.
"use strict";

// A row is drawn again only when its entry here changes, so that an open list or QR code stays.
let drawnSeats = null;

function sayInSeats(text) {
  byId("seating").querySelector(".error").textContent = text;
}

// One code is shown at a time, so that nobody scans a neighbour's.
function linkDetails(number) {
  const details = make("details", "", make("summary", "", "Link and QR code"));
  details.name = "link";
  details.ontoggle = async () => {
    details.replaceChildren(details.firstChild);
    if (!details.open) return;
    try {
      const { url, picture } = await callApi(`link?seat=${number}`);
      const address = Object.assign(make("input"), { value: url, readOnly: true, ariaLabel: `The link of seat ${number}` });
      address.onfocus = () => address.select();
      const code = Object.assign(make("img"), { src: picture, alt: `The QR code of seat ${number}` });
      code.onload = () => details.scrollIntoView({ block: "nearest" });
      details.replaceChildren(details.firstChild, code, address);
    } catch (error) {
      sayInSeats(error.message);
    }
  };
  return details;
}

function seatRow(state, seat, number) {
  const { links, seats } = state.host;
  // The page learns of the change as it does of any other.
  const send = (path, more) =>
    callApi(path, { game: state.game, seat: number, ...more }).then(() => "", (error) => error.message).then(sayInSeats);
  const names = [...new Set([seat.person, seat.name, ...state.opponents].filter(Boolean))];
  const player = make("select", "", ...names.map((name) => new Option(name, name, false, name === seat.name)));
  player.ariaLabel = `The player of seat ${number}`;
  const handOver = button("", "", () => send("handover", { name: player.value }), "Hand over");
  player.disabled = state.over;
  handOver.hidden = !state.failure;
  player.onchange = () => (handOver.hidden = player.value === seat.name);
  const hasLink = links && seat.person !== null;
  const presence = seat.own ? "you" : `${seat.name === seat.person ? "" : `${seat.person} is `}${seat.connected ? "connected" : "not connected"}`;
  const isFree = hasLink && !seat.connected && !seats.some(({ own }) => own);
  const sit = isFree && button("", "", () => send("sit"), "Sit here");
  const line = make("div", "", make("b", "", `Seat ${number}`), player, handOver, hasLink && make("small", "", presence), sit);
  return make("li", "", line, hasLink && linkDetails(number));
}

function drawSeats(state) {
  const { host } = state;
  // Someone who plays alone needs the dialog only once an agent has failed, or keeps them waiting.
  const waitsForAgent = !state.over && state.to_act === null;
  if (host && (host.links || host.people.length > 1 || waitsForAgent)) byId("show-seats").hidden = false;
  if (!host) return;
  byId("trust").hidden = !host.links;
  const list = byId("seating").querySelector("ol");
  const table = [state.game, state.over, state.failure, host.seats.some(({ own }) => own)];
  const rowFacts = host.seats.map((seat) => JSON.stringify([table, seat]));
  host.seats.forEach((seat, number) => {
    if (rowFacts[number] === drawnSeats?.[number]) return;
    const row = seatRow(state, seat, number);
    if (list.children[number]) list.children[number].replaceWith(row);
    else list.append(row);
  });
  while (list.children.length > host.seats.length) list.lastChild.remove();
  drawnSeats = rowFacts;
}

byId("show-seats").onclick = () => {
  sayInSeats("");
  openDialog(byId("seating"));
};
byId("seating").onclose = () => byId("seating").querySelectorAll("details").forEach((details) => (details.open = false));
