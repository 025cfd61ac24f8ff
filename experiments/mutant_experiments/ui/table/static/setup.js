// The dialog that sets up a new game.
"use strict";

function fill(select, labels, chosen) {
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
  const { players, teams, seat, cancel } = form.elements;
  const usual = state.table.agents.find((_, number) => number !== state.seat);
  const agents = { ...state.table.agents };
  function refresh(team = teams.value, own = seat.value) {
    const seats = Array.from({ length: Math.min(Math.max(players.value, 2), 16) }, (_, n) => n);
    fill(teams, teamChoices(seats.length, state.table), team);
    fill(seat, Object.fromEntries(seats.map((n) => [n, n ? `Seat ${n}` : "Seat 0, first"])), own);
    const rows = seats.filter((n) => n !== Number(seat.value)).map((n) => {
      const select = make("select", "", ...state.opponents.map((name) => new Option(name, name)));
      select.value = state.opponents.includes(agents[n]) ? agents[n] : usual;
      select.onchange = () => (agents[n] = select.value);
      return make("label", "", `Seat ${n}`, select);
    });
    byId("opponents").replaceChildren(...rows);
  }
  players.value = state.table.sides.length;
  refresh(state.table.teams ? JSON.stringify(state.table.sides) : "null", state.seat);
  players.oninput = seat.onchange = () => refresh();
  cancel.onclick = () => byId("setup").close();
  form.querySelector(".error").textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await deal({
        players: Number(players.value),
        teams: JSON.parse(teams.value),
        seat: Number(seat.value),
        agents: [...byId("opponents").querySelectorAll("select")].map((select) => select.value),
      });
    } catch (error) {
      form.querySelector(".error").textContent = error.message;
    }
  };
  byId("setup").showModal();
}
