// The person's own sheet, and what is public of the rivals'.
"use strict";

// How far off a mob is still listed.
const LISTING_RADIUS = 8;

const distance = (one, other) => Math.abs(one[0] - other[0]) + Math.abs(one[1] - other[1]);

function offsetText(from, to) {
  const leg = (squares, forth, back) => squares && `${Math.abs(squares)} ${squares > 0 ? forth : back}`;
  return [leg(to[0] - from[0], "east", "west"), leg(to[1] - from[1], "south", "north")].filter(Boolean).join(", ");
}

function drawVitals(table, position, seat) {
  const hero = position.heroes[seat];
  const vitals = {
    HP: `${Math.max(hero.hp, 0)}/${hero.max_hp}`,
    Armour: hero.armour,
    Rads: `${hero.rads}/${hero.rad_limit}`,
    XP: `${hero.xp}/${table.winning_xp}`,
    Caps: hero.caps,
    Karma: hero.karma,
  };
  byId("vitals").replaceChildren(...Object.entries(vitals).map(([name, value]) => make("span", "", make("small", "", name), make("b", "", value))));
  const round = `Round ${position.round} of ${position.max_rounds}`;
  byId("piles").replaceChildren(make("span", "", round), make("span", "", `You are ${heroName(position, seat)}`));
}

function drawSheet({ table, position, seat, sheet }) {
  const hero = position.heroes[seat];
  const entry = ([title, about]) => make("li", "", make("b", "", title), about && ` ${about}`);
  const part = (title, entries, className = "") =>
    entries.length ? [make("h3", "", title), make("ul", className, ...entries.map(entry))] : [];
  const numbers = (values) => Object.entries(values).map(([name, value]) => [String(value), name]);
  const health = ({ hp, max_hp, armour }) => `${Math.max(hp, 0)}/${max_hp} HP, ${armour} armour`;
  const status = [...sheet.status, ...hero.companions.map((each) => [each.name, health(each)])];
  const here = hero.at ?? table.home[0];
  const nearby = drawnMap.pieces
    .filter(({ kind, at }) => kind.startsWith("mob") && distance(at, here) <= LISTING_RADIUS)
    .sort((one, other) => distance(one.at, here) - distance(other.at, here))
    .map(({ title, at, about }) => [`${title} [${offsetText(here, at)}]:`, about]);
  const rivals = position.order.filter((number) => number !== seat).map((number) => {
    const rival = position.heroes[number];
    const holds = [rival.armed && rival.wielding, ...rival.story.map((item) => (table.chips.includes(item) ? "WATER CHIP" : item))];
    const facts = [`${rival.xp} XP`, rival.hp > 0 ? health(rival) : "dead until its next turn", ...holds.filter(Boolean).map(displayName)];
    return [`${heroName(position, number)} (${table.agents[number]})`, facts.join(", ")];
  });
  byId("sheet").replaceChildren(
    make("h2", "", `${heroName(position, seat)}, level ${hero.level}`),
    make("ul", "", ...status.map(entry)),
    ...part(`Pack: weighs ${sheet.load} of ${sheet.carry}`, sheet.pack),
    ...part("Mobs near you", nearby),
    ...part("Rivals", rivals),
    ...part("Skills", numbers(hero.skills), "numbers"),
    ...part("Attributes", numbers(hero.special), "numbers"),
  );
}
