# What wasteland-v1 adds to content.yaml, or changes in it. Changing anything here changes that
# version: to try other numbers, give `items`, `mobs` or `tiles` in the rules.

items:
  laser_pistol: {damage: 5, price: 250}
  plasma_rifle: {price: 600}
  stealth_boy: {price: 1000}

mobs:
  wesker: {hp: 48}
  master: {hp: 40}
  rat: {endurance: 2}
  gecko: {endurance: 4}
  raider: {endurance: 6}
  radscorpion: {endurance: 7}
  super_mutant: {endurance: 9}
  deathclaw: {endurance: 10}
  guard: {guard_cards: 5, endurance: 7}
  watchman: {guard_cards: 4, perception: 4, hp: 7, armour: 2, hits: 5, damage: 2, range: 3, xp: 1, endurance: 5}
  marksman: {guard_cards: 2, perception: 8, hp: 8, armour: 2, hits: 7, damage: 2, range: 6, xp: 3, endurance: 5}
  sergeant: {guard_cards: 1, perception: 7, hp: 14, armour: 6, hits: 7, damage: 3, range: 4, xp: 4, endurance: 9}
