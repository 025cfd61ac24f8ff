// One input does one thing. One that skips ahead, a key that is held down and the second half of
// a double click would each meet choices that the person has not seen, so they stop here.
"use strict";

// `ms`: how long choices that the person did not bring about take no input. `pixels`: how near a second tap is.
const SETTLING = { ms: 400, pixels: 30 };
let skipAhead = () => {};
let pressedWhileBusy = false;
let clickHasActed = false;
let lastPress = null;
let isSecondTap = false;
let lastInputTime = -Infinity;

const isBusy = () => document.body.dataset.busy === "true";
const inDialog = (event) => event.target.closest?.("dialog[open]");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Waits until the choices that were just drawn have been in view for a moment without any input.
// Someone who clicks or types on to skip ahead thus plays nothing until they stop.
async function settle() {
  document.body.dataset.settling = "";
  lastInputTime = performance.now();
  for (let left = SETTLING.ms; left > 0; left = lastInputTime + SETTLING.ms - performance.now()) await sleep(left);
  delete document.body.dataset.settling;
}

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
    if (event.key !== "Shift") lastInputTime = performance.now();
    if (isBusy()) skipAhead();
    if (isBusy() || (event.repeat && event.target.id !== "log")) swallow(event);
  },
  CAPTURE,
);

window.addEventListener(
  "pointerdown",
  (event) => {
    // The others may finish between the press and the click.
    pressedWhileBusy = isBusy();
    // Not every browser counts taps as it counts clicks.
    const isNear = lastPress && Math.hypot(event.x - lastPress.x, event.y - lastPress.y) < SETTLING.pixels;
    isSecondTap = event.pointerType === "touch" && isNear && event.timeStamp - lastPress.timeStamp < SETTLING.ms;
    [lastPress, lastInputTime] = [event, performance.now()];
  },
  CAPTURE,
);

window.addEventListener(
  "click",
  (event) => {
    // A click from the keyboard or a script has a `detail` of 0, and the second of two has 2.
    const blind = event.detail > 0 && pressedWhileBusy;
    const isRepeat = event.detail > 1 || (event.detail === 1 && isSecondTap);
    // Arrows keep their place and meaning, and a walk is many quick taps on one.
    const second = isRepeat && clickHasActed && !event.target.closest(".arrows");
    if (event.detail === 1 && !isRepeat) clickHasActed = false;
    if (second) return swallow(event);
    if ((blind || isBusy()) && !inDialog(event) && !event.target.closest("#show-rules, #show-seats")) {
      swallow(event);
      clickHasActed = true;
      skipAhead();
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
  const keyed = [...document.querySelectorAll("main button, #cover button")].find((each) => each.dataset.key === key);
  const step = { arrowright: 1, arrowleft: -1 }[key];
  return keyed ? () => keyed.click() : step && (() => moveFocus(step));
});
