// Asks before a move that brings a loss which cannot be undone.
"use strict";

// Resolves to whether the person went ahead. The focus starts on "No", so that Enter is safe.
function confirmChoice(choice) {
  const dialog = byId("confirm");
  byId("question").textContent = choice.confirm;
  dialog.returnValue = "";
  openDialog(dialog);
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// The second half of a double click may land on a button of the dialog that the first half opened.
byId("confirm").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
byId("confirm").onkeydown = (event) => {
  const answer = { y: "yes", n: "no" }[event.key.toLowerCase()];
  if (!answer || event.repeat || isShortcut(event)) return;
  event.preventDefault();
  byId("confirm").close(answer);
};
