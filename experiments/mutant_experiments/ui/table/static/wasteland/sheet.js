// The person's own sheet, and what is public of the rivals'.
"use strict";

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
  const status = [
    ...sheet.story.map((item) => ["Holds", item]),
    sheet.quest && ["Quest", sheet.quest],
    hero.faction && ["Faction", displayName(hero.faction)],
    hero.sneaking && ["Sneaking"],
    !hero.armed && hero.at && ["Unarmed", "You fight with your fists."],
    hero.addiction && ["Addiction", `${hero.addiction} of at most ${sheet.addiction_limit}`],
    sheet.load > sheet.carry && ["Overloaded", "That costs AP each turn."],
    ...Object.entries(hero.boosts).map(([name, turns]) => ["Boost", `${displayName(name)}, ${turns} more turns`]),
    ...hero.implants.map((name) => ["Has", displayName(name)]),
    ...hero.companions.map((each) => [each.name, health(each)]),
  ];
  const rivals = position.order.filter((number) => number !== seat).map((number) => {
    const rival = position.heroes[number];
    const holds = [rival.armed && rival.wielding, ...rival.story.map((item) => (table.chips.includes(item) ? "WATER CHIP" : item))];
    const facts = [`${rival.xp} XP`, rival.hp > 0 ? health(rival) : "dead until its next turn", ...holds.filter(Boolean).map(displayName)];
    return [`${heroName(position, number)} (${table.agents[number]})`, facts.join(", ")];
  });
  byId("sheet").replaceChildren(
    make("h2", "", `${heroName(position, seat)}, level ${hero.level}`),
    make("ul", "", ...status.filter(Boolean).map(entry)),
    ...part(`Pack: weighs ${sheet.load} of ${sheet.carry}`, sheet.pack),
    ...part("Rivals", rivals),
    ...part("Skills", numbers(hero.skills), "numbers"),
    ...part("Attributes", numbers(hero.special), "numbers"),
  );
}
