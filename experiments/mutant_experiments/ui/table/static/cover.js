// What a page shows when it has no seat's view: while a shared device is passed on, and to a visitor without a seat.
"use strict";

function showCover(isShown) {
  byId("cover").hidden = !isShown;
  byId("cover").querySelector(".buttons").replaceChildren();
  document.querySelector("main").hidden = document.querySelector("aside").hidden = isShown;
}

function drawCover(state, uncover, endButtons) {
  const cover = byId("cover");
  const [heading, note] = cover.children;
  const buttons = [];
  heading.textContent = state.prompt;
  if (state.shared && state.to_act !== null) {
    note.textContent = "Nobody else should see the screen. You will first be shown the moves that you missed.";
    buttons.push(button("main", "C", uncover, `I am ${state.table.agents[state.to_act]}: show my cards`));
  } else if (state.over || state.failure) {
    note.textContent = "";
    buttons.push(...endButtons);
  } else if (state.shared) {
    note.textContent = "";
  } else if (state.host) {
    note.textContent = "You are the host, and see no cards. Hand out the links, and take a seat if you play yourself.";
    buttons.push(button("main", "", byId("show-seats").onclick, "Links and seats"));
  } else {
    note.textContent = "You have no seat in this game. Keep this page open for the next.";
  }
  cover.querySelector(".buttons").replaceChildren(...buttons);
}
