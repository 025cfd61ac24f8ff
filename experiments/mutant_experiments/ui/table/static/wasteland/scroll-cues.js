// Marks each list that hides rows above or below, since a phone shows no scroll bar.
"use strict";

const LISTS = ".deeds, #menu, #sheet, #hint, #pointed, #log";
// In pixels. Less than this is padding, and no row.
const HIDDEN_ROW = 8;

function markHiddenRows() {
  for (const list of document.querySelectorAll(LISTS)) {
    list.toggleAttribute("data-more-above", list.scrollTop > HIDDEN_ROW);
    list.toggleAttribute("data-more-below", list.scrollHeight - list.clientHeight - list.scrollTop > HIDDEN_ROW);
  }
}

new MutationObserver(markHiddenRows).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-pressed"] });
window.addEventListener("scroll", markHiddenRows, { capture: true });
window.addEventListener("resize", markHiddenRows);
// The mark of rows below is drawn by the list itself, and a click on it shows them.
window.addEventListener("click", ({ target, offsetY }) => {
  if (target.hasAttribute?.("data-more-below") && offsetY > target.clientHeight / 2) target.scrollBy(0, 0.7 * target.clientHeight);
});
