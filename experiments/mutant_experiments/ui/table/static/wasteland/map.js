// Draws the map. One unit is one square.
"use strict";

// In pixels, for the near view. On a small map, squares shrink as far as the second to keep a fight in view.
const [SQUARE, SMALLEST_SQUARE] = [30, 20];
let drawnMap = null;

const displayName = (name) => name.replaceAll("_", " ");
const sameSquare = (one, other) => one?.[0] === other?.[0] && one?.[1] === other?.[1];
const heroName = (position, seat) => `${position.heroes[seat].name} ${seat}`;
const svgSquare = ([x, y], className, size = 1) => makeSvg("rect", { x, y, width: size, height: size, class: className });
// Browsers misplace type of less than one unit, so it is set in pixels and scaled down.
const svgText = ([x, y], text, className) =>
  makeSvg("text", { transform: `translate(${x + 0.5} ${y + 0.5}) scale(${1 / SQUARE})`, class: className }, String(text));
const isWhole = () => byId("zoom").getAttribute("aria-pressed") === "true";
const boardSize = (table, position) => Math.sqrt(position.tiles.length) * table.tile_size;

// All that stands or lies on a square, each with its `mark`, its `name` and what is known `about` it.
function mapPieces(table, position, seat) {
  const health = ({ hp, armour }) => `${hp} HP, ${armour} armour`;
  const hasChip = (items) => items.some((item) => table.chips.includes(item));
  const sites = position.tiles.flatMap((tile) =>
    tile.sites.map(({ at, name }) => {
      const karma = { 1: " Needs karma above 0.", "-1": " Needs karma below 0." }[table.welcomes[tile.land]] ?? "";
      return { at, kind: "site", mark: table.sites[name].mark, name: displayName(name), about: `${table.sites[name].use}.${karma}` };
    }),
  );
  const traps = position.traps.map(({ at }) => ({ at, kind: "site", mark: "^", name: "your trap", about: "Only you see it." }));
  const heaps = position.dropped.map(({ at, items }) => {
    const name = hasChip(items) ? "water chip" : items.map(displayName).join(", ");
    return { at, kind: "site heap", mark: "*", name, about: "Step here to take it.", chip: hasChip(items) };
  });
  const mobs = position.mobs.map((mob) => {
    const [unknown, mood] = [mob.kind === "token", mob.hostile_to.includes(seat) ? "hostile" : "neutral"];
    const about = `${mood}, ${unknown ? "its card is drawn when it is met" : `${health(mob)}; ${table.mobs[mob.name]}`}.`;
    const name = unknown ? "" : mob.fighting.length ? `${mob.name}, ${mob.hp} HP` : mob.name;
    // By its initial, a watchman would look like Wesker, and a marksman like the Master.
    const mark = { token: "?", guard: "g" }[mob.kind] ?? mob.name[0];
    return { at: mob.at, kind: `mob ${mood}`, mark, name, title: unknown ? "Unknown mob" : mob.name, about, chip: mob.has_chip };
  });
  const heroes = position.heroes.flatMap((hero, number) => [
    ...hero.companions.map((each) => ({ at: each.at, kind: `figure seat-${number}`, mark: "c", name: "", title: each.name, about: `${health(each)}.` })),
    ...[hero].filter(({ at }) => at).map(({ at, story }) => {
      const name = number === seat ? (position.to_act === seat ? "" : "you") : hero.name;
      return { at, kind: `figure hero seat-${number}`, mark: number, name, title: heroName(position, number), about: `${health(hero)}.`, chip: hasChip(story) };
    }),
  ]);
  return [...sites, ...traps, ...heaps, ...mobs, ...heroes];
}

function drawPiece({ at, kind, mark, chip }) {
  const [x, y] = at;
  const shape = kind.startsWith("site")
    ? makeSvg("rect", { x: x + 0.1, y: y + 0.1, width: 0.8, height: 0.8, rx: 0.12 })
    : makeSvg("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.44 });
  const halo = chip && makeSvg("circle", { class: "chip", cx: x + 0.5, cy: y + 0.5, r: 0.62 });
  return makeSvg("g", { class: kind, "data-at": at }, halo, shape, svgText(at, mark, "mark"));
}

function drawTile(table, tile) {
  const [[x, y], size] = [tile.corner, table.tile_size];
  if (!tile.revealed) return [svgSquare(tile.corner, "tile fog", size), svgText([x + size / 2 - 0.5, y + size / 2 - 0.5], "unexplored", "fogged")];
  const lines = Array.from({ length: size }, (_, n) => `M${x + n},${y}v${size}M${x},${y + n}h${size}`).join("");
  return [
    svgSquare(tile.corner, `tile ${tile.land}`, size),
    ...tile.terrain.map(({ at, name }) => svgSquare(at, name)),
    makeSvg("path", { class: "lines", d: lines }),
    svgText([x - 0.35, y - 0.1], tile.land === "start" ? "" : displayName(tile.land), "land"),
  ];
}

// Below each piece, or else above it. Where neither has room, figures go before sites.
function drawNames(pieces) {
  const taken = [];
  return pieces.toReversed().flatMap(({ at: [x, y], name, chip }) => {
    const text = chip && name !== "water chip" ? `${name} with a chip`.trim() : name;
    const reach = text.length * 0.12;
    const isFree = (side) =>
      !pieces.some(({ at }) => at[1] === y + side && Math.abs(at[0] - x) < reach + 0.3) &&
      !taken.some((other) => other.y === y + side / 2 && Math.abs(other.x - x) < reach + other.reach);
    const side = text && [1, -1].find(isFree);
    if (!side) return [];
    taken.push({ x, y: y + side / 2, reach });
    return [svgText([x, y + 0.68 * side], text, "name")];
  });
}

// Above the start squares, or below them if a piece would cover it there.
function drawHomeName([x, y], pieces) {
  const isCovered = (row) => pieces.some(({ at }) => at[1] === row && Math.abs(at[0] - x - 0.5) < 2);
  return svgText([x + 0.5, isCovered(y - 1) && !isCovered(y + 2) ? y + 1.8 : y - 0.8], "Vault 13 (home)", "name");
}

function updateViewBox() {
  if (!drawnMap) return;
  const { table, position, centre, foes } = drawnMap;
  const [size, { width, height }] = [boardSize(table, position), byId("map").getBoundingClientRect()];
  const room = [width, height];
  // On each axis, the edges of what should be in view, with space for names and for the buttons on top.
  const edges = [0, 1].map((axis) => {
    const all = [centre, ...foes].map((at) => at[axis]);
    return [Math.min(...all) - 1.5, Math.max(...all) + 2.5];
  });
  const square = Math.max(Math.min(SQUARE, ...edges.map(([low, high], axis) => room[axis] / (high - low))), SMALLEST_SQUARE);
  const span = room.map((pixels) => pixels / square);
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const corner = span.map((squares, axis) => {
    if (squares > size) return (size - squares) / 2;
    const withFoes = clamp(centre[axis] + 0.5 - squares / 2, edges[axis][1] - squares, edges[axis][0]);
    return clamp(clamp(withFoes, centre[axis] + 2 - squares, centre[axis] - 1), -0.5, size + 0.5 - squares);
  });
  byId("map").style.setProperty("--enlarge", SQUARE / square);
  byId("map").setAttribute("viewBox", (isWhole() ? [0, 0, size, size] : [...corner, ...span]).join(" "));
  byId("map").classList.toggle("whole", isWhole());
}

function drawMap(table, position, seat) {
  const pieces = mapPieces(table, position, seat);
  const acting = position.to_act === seat && position.acting_at;
  byId("map").replaceChildren(
    ...position.tiles.flatMap((tile) => drawTile(table, tile)),
    svgSquare(table.home[0], "home", 2),
    drawHomeName(table.home[0], pieces),
    makeSvg("g", { id: "route" }),
    ...pieces.map(drawPiece),
    ...drawNames(pieces),
    makeSvg("g", { id: "offers" }),
    position.acting_at ? svgSquare(position.acting_at, "acting") : "",
  );
  const watched = position.winners.length === 1 ? position.winners[0] : seat;
  const centre = acting || position.heroes[watched].at || table.home[0];
  const foes = position.mobs.filter(({ fighting, at }) => fighting.includes(seat) && distance(at, centre) <= LISTING_RADIUS).map(({ at }) => at);
  drawnMap = { table, position, pieces, centre, foes };
  updateViewBox();
}

function squareAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(byId("map").getScreenCTM().inverse());
  return [Math.floor(x), Math.floor(y)];
}

function describeSquare(at) {
  const here = drawnMap.pieces.filter((piece) => sameSquare(piece.at, at)).reverse();
  return here.map(({ title, name, about }) => `${title ?? name}: ${about}`).join(" ");
}

function onToggle(id, changed = () => {}) {
  byId(id).onclick = () => {
    byId(id).setAttribute("aria-pressed", byId(id).getAttribute("aria-pressed") !== "true");
    changed();
  };
}

onToggle("zoom", updateViewBox);
onToggle("show-sheet");
new ResizeObserver(updateViewBox).observe(byId("land"));
