// Draws a seat's review: its chance to win, and the moves that are worth a second look.
"use strict";

// The chart's own units, and its margins for the labels.
const CHART = { width: 300, height: 120, left: 46, right: 8, top: 12, bottom: 18 };
const percent = (chance) => `${Math.round(100 * chance)}%`;

function drawChart(review, scenes, jump) {
  const { width, height, left, right, top, bottom } = CHART;
  const last = Math.max(review.chances.length - 1, 1);
  const x = (moves) => left + ((width - left - right) * moves) / last;
  const y = (chance) => top + (height - top - bottom) * (1 - chance);
  const label = (text, x, y, anchor) => makeSvg("text", { x, y, "text-anchor": anchor }, text);
  const grid = [0, 0.5, 1].flatMap((chance) => [
    makeSvg("path", { class: "grid", d: `M${x(0)},${y(chance)}H${x(last)}` }),
    label(percent(chance), left - 4, y(chance) + 4, "end"),
  ]);
  // A mistake costs its points at once. Any luck that follows the move is a step of its own.
  const points = review.chances.flatMap((chance, moves) => {
    const mistake = review.mistakes.find((note) => note.moves === moves);
    return [chance, ...(mistake ? [mistake.after] : [])].map((each) => `${x(moves)},${y(each)}`);
  }).join(" ");
  const marks = (notes, kind) =>
    notes.flatMap(({ moves, before, after }) => [
      makeSvg("path", { class: `fall-by-${kind}`, d: `M${x(kind === "mistake" ? moves : moves - 1)},${y(before)}L${x(moves)},${y(after)}` }),
      makeSvg("circle", { class: kind, cx: x(moves), cy: y(before) - 7, r: 3.5 }),
    ]);
  const cursor = makeSvg("path", { class: "cursor" });
  const chart = makeSvg(
    "svg",
    { id: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The chance to win, move by move" },
    ...grid,
    label("Round 1", x(0), height - 3, "start"),
    label(`Round ${scenes.at(-1).round}`, x(last), height - 3, "end"),
    makeSvg("polygon", { points: `${x(0)},${y(0)} ${points} ${x(review.chances.length - 1)},${y(0)}` }),
    makeSvg("polyline", { points }),
    cursor,
    ...marks(review.setbacks, "setback"),
    ...marks(review.mistakes, "mistake"),
  );
  chart.onclick = ({ clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(chart.getScreenCTM().inverse());
    const near = [...review.mistakes, ...review.setbacks].find(({ moves }) => Math.abs(x(moves) - point.x) < 6);
    jump(near?.moves ?? Math.round(((point.x - left) / (x(last) - left)) * last));
  };
  return [chart, (moves) => cursor.setAttribute("d", `M${x(moves)},${y(0)}V${y(1)}`)];
}

// Returns a function that shows which move the replay is at.
function drawReview(review, title, scenes, jump) {
  if (review.refusal) {
    byId("review").replaceChildren(make("h2", "", title), make("p", "", review.refusal));
    return () => {};
  }
  const [chart, moveCursor] = drawChart(review, scenes, jump);
  const now = make("output");
  const noteButtons = (notes, kind) =>
    notes.map((note) => {
      const heading = make("b", "", `${note.title} in round ${note.round}`, make("span", "", `−${note.points} point${note.points === 1 ? "" : "s"}`));
      const drawn = button(`note ${kind}`, "", () => jump(note.moves), heading, note.text);
      drawn.dataset.moves = note.moves;
      return drawn;
    });
  const notes = [...noteButtons(review.mistakes, "mistake"), ...noteButtons(review.setbacks, "setback")];
  byId("review").replaceChildren(make("h2", "", title, now), chart, make("p", "", review.verdict), ...notes);
  return (moves) => {
    moveCursor(moves);
    now.textContent = `${percent(review.chances[moves])} to win`;
    notes.forEach((note) => note.setAttribute("aria-current", Number(note.dataset.moves) === moves));
  };
}

// Polls the server, which does a little of the review for each request, while `isStillWanted()` holds.
async function fetchReview(game, seat, title, isStillWanted) {
  const [bar, status] = [make("progress"), make("p", "", "expert is going through the moves.")];
  bar.ariaLabel = "Reviewing";
  byId("review").replaceChildren(make("h2", "", title), bar, status);
  const slow = setTimeout(() => (status.textContent = "The first review after installing compiles its code, which takes a minute."), 5000);
  try {
    while (isStillWanted()) {
      const { done, review } = await callApi(`review?game=${game}&seat=${seat}`);
      clearTimeout(slow);
      bar.value = done;
      if (review) return review;
    }
  } catch (error) {
    bar.remove();
    Object.assign(status, { className: "error", textContent: `There is no review. ${error.message}` });
  } finally {
    clearTimeout(slow);
  }
}
