// The dialog that sets up a new game.
"use strict";

function fillSelect(select, labels, chosen) {
  select.replaceChildren(...Object.entries(labels).map(([value, label]) => new Option(label, value)));
  select.value = chosen in labels ? chosen : select.options[0].value;
}

// By each seat's team, as JSON.
function teamChoices(players, table) {
  const labels = { null: "Everyone alone" };
  for (let teams = 2; teams < players; teams++) {
    const sides = Array.from({ length: players }, (_, seat) => seat % teams);
    const sizes = sides.slice(0, teams).map((side) => sides.filter((its) => its === side).length);
    if (teams === 2 || players % teams === 0) labels[JSON.stringify(sides)] = sizes.join(" v ");
  }
  if (table.teams && players === table.sides.length) labels[JSON.stringify(table.sides)] ??= "As now";
  return labels;
}

function showSetup(state, deal) {
  const form = byId("setup").querySelector("form");
  const { players, teams, seat, submit, cancel } = form.elements;
  const { people, links } = state.host;
  // Someone who plays alone picks their seat and their opponents. Otherwise each seat has a list of everyone.
  const isAlone = people.length === 1 && !links;
  const names = state.host.seats.map(({ person, name }) => person ?? name);
  const usual = names.find((name) => !people.includes(name));
  const agents = { ...names };
  const seating = () => ({ players: Number(players.value), teams: JSON.parse(teams.value) });
  const seats = () => Array.from({ length: Math.min(Math.max(players.value, 2), players.max) }, (_, n) => n);
  const say = (text) => (form.querySelector(".error").textContent = text);
  let asked = null;

  function offer(able) {
    const offered = isAlone ? able : [...people, ...able];
    const rows = seats().filter((n) => !isAlone || n !== Number(seat.value)).map((n) => {
      const select = make("select", "", ...offered.map((name) => new Option(name, name)), new Option("another person", "human"));
      select.value = [agents[n], usual, "expert", "heuristic", ...able].find((name) => name === "human" || offered.includes(name));
      select.onchange = () => (agents[n] = select.value);
      return make("label", "", `Seat ${n}`, select);
    });
    byId("opponents").replaceChildren(...rows);
  }

  function layOut(team = teams.value, own = seat.value) {
    fillSelect(teams, teamChoices(seats().length, state.table), team);
    fillSelect(seat, Object.fromEntries(seats().map((n) => [n, `Seat ${n}`])), own);
  }

  // Only the server knows who can play at such a table, so nobody is offered until it has said.
  function refresh() {
    layOut();
    byId("opponents").replaceChildren();
    say("");
    const mine = (asked = players.validity.valid && callApi("opponents", seating()).then(
      (able) => mine === asked && offer(able),
      (error) => mine === asked && say(error.message),
    ));
  }

  players.value = state.table.sides.length;
  seat.parentElement.hidden = !isAlone;
  layOut(state.table.teams ? JSON.stringify(state.table.sides) : "null", names.indexOf(people[0]));
  offer(state.opponents);
  say("");
  players.oninput = teams.onchange = seat.onchange = refresh;
  cancel.onclick = () => {
    clickHasActed = true;
    byId("setup").close();
  };
  submit.disabled = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    await asked;
    const chosen = [...byId("opponents").querySelectorAll("select")].map((select) => select.value);
    if (chosen.length) {
      if (isAlone) chosen.splice(Number(seat.value), 0, people[0]);
      if (!chosen.some((name) => name === "human" || people.includes(name))) say("Give a seat to a person.");
      else await deal({ ...seating(), agents: chosen }).catch((error) => say(error.message));
    }
    submit.disabled = false;
  };
  openDialog(byId("setup"));
}
