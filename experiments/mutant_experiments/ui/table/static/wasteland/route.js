// Finds the way to a square, over what is revealed. It goes round figures, and shuns rads.
"use strict";

const STEPS = { north: [0, -1], east: [1, 0], south: [0, 1], west: [-1, 0] };
// The steps of a detour that are worth one rad less.
const RAD_STEPS = 2;

// The steps to the goal, or to the square nearest to it, each with the `ap` spent so far.
function routeTo({ table, position, seat, sheet }, goal) {
  // Rads do nothing to a companion, or to a hero who is immune.
  const takesRads = !sheet.immune && sameSquare(position.acting_at, position.heroes[seat].at);
  const ground = new Map();
  for (const { corner, terrain } of position.tiles.filter((tile) => tile.revealed)) {
    for (let n = 0; n < table.tile_size ** 2; n++) {
      ground.set(String([corner[0] + (n % table.tile_size), corner[1] + Math.floor(n / table.tile_size)]), table.terrain.ground);
    }
    for (const { at, name } of terrain) ground.set(String(at), table.terrain[name]);
  }
  const figures = [...position.mobs, ...position.heroes.flatMap((hero) => [hero, ...hero.companions])];
  for (const { at } of figures) ground.delete(String(at));

  // Dijkstra's search, with a list of squares for each whole cost.
  const gap = ({ at }) => distance(at, goal);
  let best = { at: position.acting_at, ap: 0, rads: 0 };
  const waiting = [[best]];
  for (let cost = 0; cost < waiting.length && gap(best) > 0; cost++) {
    for (const from of waiting[cost] ?? []) {
      if (gap(from) < gap(best)) best = from;
      for (const [direction, [east, south]] of Object.entries(STEPS)) {
        const at = [from.at[0] + east, from.at[1] + south];
        const terrain = ground.get(String(at));
        // A square costs the same from every side, so the first way to it is the best.
        if (!ground.delete(String(at))) continue;
        const rads = takesRads ? terrain.rads : 0;
        const step = { at, direction, from, ap: from.ap + terrain.ap, rads: from.rads + rads };
        (waiting[cost + terrain.ap + RAD_STEPS * rads] ??= []).push(step);
      }
    }
  }
  const steps = [];
  for (let step = best; step.from; step = step.from) steps.unshift(step);
  return steps;
}
