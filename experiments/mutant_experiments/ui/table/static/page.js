// What every page shares: making elements, the log, the rules and the keys.
"use strict";

const byId = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function makeSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

function button(className, key, action, ...children) {
  const drawn = make("button", className, ...children, key && make("kbd", "", key));
  drawn.dataset.key = (key || "").toLowerCase();
  drawn.onclick = action;
  return drawn;
}

const digitKey = (index) => (index < 9 ? String(index + 1) : "");

function moveButton(choice, key, play, className = "main") {
  const drawn = button(className, key, () => play(choice.move), choice.label);
  drawn.dataset.move = choice.move;
  return drawn;
}

// A line for each turn, as it stands after that turn's last scene.
function drawLog(scenes) {
  const turns = scenes.filter((scene, index) => scene.turn !== scenes[index + 1]?.turn && (scene.done || scene.passed));
  const lines = turns.flatMap((scene, index) => [
    scene.round !== turns[index - 1]?.round && make("li", "round", `Round ${scene.round}`),
    make("li", "", scene.done, scene.passed && make("small", "", ` ${scene.passed}`)),
  ]);
  byId("log").replaceChildren(...lines.filter(Boolean));
  byId("log").scrollTop = byId("log").scrollHeight;
}

// Such as that this is the last round.
function drawNotice(text = "") {
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
}

function drawRules(table) {
  const entries = table.rules.flatMap(([term, text]) => [make("dt", "", term), make("dd", "", text)]);
  byId("rules").querySelector("dl").replaceChildren(...entries);
}

// A dialog would keep its scrolling from last time, or scroll to its first control.
function openDialog(dialog) {
  dialog.showModal();
  dialog.scrollTop = 0;
}

const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

// `actions` is by lower-case key. Dialogs, and the browser's own shortcuts, are left alone.
function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isShortcut(event) || document.querySelector("dialog[open]")) return;
    const action = actions(event.key.toLowerCase());
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

byId("show-rules").onclick = () => openDialog(byId("rules"));
onKeys((key) => key === "r" && byId("show-rules").onclick);
// The log's box changes with the controls beside it.
new ResizeObserver(() => (byId("log").scrollTop = byId("log").scrollHeight)).observe(byId("log"));
