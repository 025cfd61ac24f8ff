// One input does one thing. One that skips ahead, a key that is held down and the second half of
// a double click would each meet choices that the person has not seen, so they stop here.
"use strict";

let skipAhead = () => {};
let pressedWhileBusy = false;
let clickHasActed = false;

const isBusy = () => document.body.dataset.busy === "true";
const inDialog = (event) => event.target.closest?.("dialog[open]");

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const CAPTURE = { capture: true };

window.addEventListener(
  "keydown",
  (event) => {
    if (isShortcut(event) || /^(Tab|F\d+)$/.test(event.key)) return;
    if (inDialog(event)) return event.repeat && event.key === "Enter" && swallow(event);
    if (isBusy()) skipAhead();
    if (isBusy() || (event.repeat && event.target.id !== "log")) swallow(event);
  },
  CAPTURE,
);

// The others may finish between the press and the click.
window.addEventListener("pointerdown", () => (pressedWhileBusy = isBusy()), CAPTURE);

window.addEventListener(
  "click",
  (event) => {
    // A click from the keyboard or a script has a `detail` of 0, and the second of two has 2.
    const blind = event.detail > 0 && pressedWhileBusy;
    // Arrows keep their place and meaning, and a walk is many quick taps on one.
    const second = event.detail > 1 && clickHasActed && !event.target.closest(".arrows");
    if (event.detail === 1) clickHasActed = false;
    if (second || ((blind || isBusy()) && !inDialog(event) && !event.target.closest("#show-rules"))) {
      swallow(event);
      if (!second) skipAhead();
    }
  },
  CAPTURE,
);

// Closing a dialog uncovers the table, as a move replaces its choices.
window.addEventListener("submit", () => (clickHasActed = true), CAPTURE);

function moveFocus(step) {
  const buttons = [...document.querySelectorAll("main button:enabled")];
  const at = buttons.indexOf(document.activeElement);
  buttons.at((Math.max(at, step < 0 ? 0 : -1) + step) % buttons.length)?.focus();
}

// A button's own key comes first. Arrows that no button has move among them.
onKeys((key) => {
  const keyed = [...document.querySelectorAll("main button")].find((each) => each.dataset.key === key);
  const step = { arrowright: 1, arrowleft: -1 }[key];
  return keyed ? () => keyed.click() : step && (() => moveFocus(step));
});
