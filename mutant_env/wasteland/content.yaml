# Wasteland's cards and tiles. content.py checks this file, and says what each key means.
# The order of the items is that of the actions. Changing anything here changes wasteland-v0:
# to try other numbers, give `items`, `mobs` or `tiles` in the rules.

# ---- Printed (W12, W13) ----

loot:
  items: [knuckles, knife, spear, power_fist, super_sledge, pistol, rifle, assault_rifle, shotgun,
    sniper_rifle, mine, molotov, grenade, grenade_launcher, flamer, light_mg, m60, minigun,
    vindicator, bozar, leather_armour, metal_armour, combat_armour, t51b_armour, stimpak,
    super_stimpak, rad_x, radaway, buffout, jet, moonshine, psycho, mentats, unknown_syringe,
    stealth_boy, holy_grenade, lockpicks, electronic_lockpick, repair_kit, super_repair_kit]
  xp: [5]
  caps: [50, 100, 500, 1000]

doctor: {stimpak: 7, rad_x: 3, radaway: 3, super_stimpak: 3, buffout: 3, jet: 3, moonshine: 3,
  psycho: 3, mentats: 3, unknown_syringe: 3, strength_implant: 1, perception_implant: 1,
  endurance_implant: 1, charisma_implant: 1, intelligence_implant: 1, agility_implant: 1,
  luck_implant: 1}

# ---- House rules (H2, H9, H12, H13) ----

fists: {kind: weapon, skill: melee, damage: 1, range: 1, strength: 1}

items:
  knuckles: {kind: weapon, skill: melee, damage: 2, range: 1, strength: 1, weight: 1, price: 50, trader: 1}
  knife: {kind: weapon, skill: melee, damage: 3, range: 1, strength: 2, weight: 1, price: 100, trader: 1}
  spear: {kind: weapon, skill: melee, damage: 3, range: 2, strength: 4, weight: 2, price: 150, trader: 1}
  power_fist: {kind: weapon, skill: melee, damage: 5, range: 1, strength: 5, weight: 3, price: 600, trader: 1}
  super_sledge: {kind: weapon, skill: melee, damage: 6, range: 2, strength: 7, weight: 4, price: 900, trader: 1}
  pistol: {kind: weapon, skill: firearms, damage: 2, range: 4, strength: 2, weight: 1, price: 150, trader: 2}
  rifle: {kind: weapon, skill: firearms, damage: 3, range: 6, strength: 4, weight: 2, price: 300, trader: 1}
  shotgun: {kind: weapon, skill: firearms, damage: 5, range: 2, strength: 4, weight: 2, price: 350, trader: 1}
  assault_rifle: {kind: weapon, skill: firearms, damage: 4, range: 5, strength: 5, weight: 3, price: 600, trader: 1}
  sniper_rifle: {kind: weapon, skill: firearms, damage: 5, range: 9, strength: 5, weight: 3, price: 1000, trader: 1}
  laser_pistol: {kind: weapon, skill: energy, damage: 4, range: 4, strength: 2, weight: 1, price: 400, trader: 2}
  plasma_rifle: {kind: weapon, skill: energy, damage: 7, range: 5, strength: 5, weight: 3, price: 1200, trader: 2}
  molotov: {kind: weapon, skill: explosives, damage: 5, range: 4, strength: 2, weight: 1, price: 50, trader: 2}
  grenade: {kind: weapon, skill: explosives, damage: 8, range: 4, strength: 3, weight: 1, price: 120, trader: 2}
  holy_grenade: {kind: weapon, skill: explosives, damage: 30, range: 4, strength: 3, weight: 1}
  mine: {kind: mine, skill: explosives, damage: 10, weight: 1, price: 120, trader: 2}
  flamer: {kind: weapon, skill: heavy, damage: 6, range: 2, strength: 5, weight: 4, price: 500, trader: 1}
  light_mg: {kind: weapon, skill: heavy, damage: 6, range: 5, strength: 6, weight: 4, price: 700, trader: 1}
  m60: {kind: weapon, skill: heavy, damage: 7, range: 5, strength: 7, weight: 5, price: 900, trader: 1}
  grenade_launcher: {kind: weapon, skill: heavy, damage: 8, range: 6, strength: 6, weight: 5, price: 1100, trader: 1}
  minigun: {kind: weapon, skill: heavy, damage: 9, range: 4, strength: 7, weight: 6, price: 1200, trader: 1}
  bozar: {kind: weapon, skill: heavy, damage: 9, range: 7, strength: 7, weight: 5, price: 1600, trader: 1}
  vindicator: {kind: weapon, skill: heavy, damage: 11, range: 5, strength: 8, weight: 6, price: 1800, trader: 1}

  leather_armour: {kind: armour, points: 4, weight: 2, price: 150, trader: 2}
  metal_armour: {kind: armour, points: 7, weight: 4, price: 400, trader: 1}
  combat_armour: {kind: armour, points: 10, weight: 3, price: 800, trader: 1}
  t51b_armour: {kind: armour, points: 15, raises: {strength: 3}, weight: 6, price: 1500, trader: 1}
  advanced_power_armour: {kind: armour, points: 18, raises: {strength: 4}, weight: 6, price: 2200, trader: 1}

  lockpicks: {kind: gear, helps: {lockpick: 2}, weight: 1, price: 150, trader: 2}
  electronic_lockpick: {kind: gear, helps: {hacking: 2}, weight: 1, price: 300, trader: 1}
  repair_kit: {kind: gear, helps: {repair: 2}, weight: 1, price: 150, trader: 2}
  super_repair_kit: {kind: gear, helps: {repair: 4}, weight: 1, price: 400, trader: 1}
  stealth_boy: {kind: gear, helps: {sneak: 2, steal: 2}, weight: 1, price: 600, trader: 1}

  # No hero has more than 20 HP, so 20 heals fully.
  stimpak: {kind: medicine, effects: [{hp: 5}], price: 60}
  super_stimpak: {kind: medicine, effects: [{hp: 20}], price: 150}
  rad_x: {kind: medicine, effects: [{boosts: {rad_proof: 1}}], price: 50}
  radaway: {kind: medicine, effects: [{rads: -10}], price: 80}
  buffout: {kind: drug, effects: [{boosts: {strength: 3}}], price: 100}
  moonshine: {kind: drug, effects: [{boosts: {luck: 2}}], price: 50}
  jet: {kind: drug, effects: [{boosts: {ap: 3}}], price: 120}
  psycho: {kind: drug, effects: [{boosts: {damage: 2}}], price: 120}
  mentats: {kind: drug, effects: [{boosts: {checks: 2}}], price: 120}
  unknown_syringe:
    kind: drug
    effects: [{hp: -3}, {rads: 6}, {hp: 20}, {boosts: {strength: 3}}, {boosts: {ap: 3}}, {boosts: {damage: 2}}]
    price: 40

  strength_implant: {kind: implant, raises: {strength: 1}, price: 600}
  perception_implant: {kind: implant, raises: {perception: 1}, price: 600}
  endurance_implant: {kind: implant, raises: {endurance: 1}, price: 600}
  charisma_implant: {kind: implant, raises: {charisma: 1}, price: 600}
  intelligence_implant: {kind: implant, raises: {intelligence: 1}, price: 600}
  agility_implant: {kind: implant, raises: {agility: 1}, price: 600}
  luck_implant: {kind: implant, raises: {luck: 1}, price: 600}

  chip: {kind: story, weight: 1}
  broken_chip: {kind: story, weight: 1}
  key: {kind: story, weight: 1}

mobs:
  rat: {cards: 5, perception: 3, hp: 3, armour: 0, hits: 4, damage: 1, range: 1, xp: 1}
  gecko: {cards: 5, perception: 6, hp: 5, armour: 0, hits: 5, damage: 1, range: 1, xp: 2}
  raider: {cards: 6, perception: 5, hp: 6, armour: 2, hits: 5, damage: 2, range: 4, xp: 3, loot: true, karma: 1}
  radscorpion: {cards: 4, perception: 4, hp: 8, armour: 2, hits: 5, damage: 2, range: 1, xp: 3}
  super_mutant: {cards: 3, perception: 5, hp: 10, armour: 4, hits: 5, damage: 3, range: 4, xp: 5, loot: true}
  deathclaw: {cards: 1, perception: 8, hp: 16, armour: 4, hits: 7, damage: 4, range: 1, xp: 8, loot: true}
  guard: {perception: 6, hp: 10, armour: 4, hits: 6, damage: 2, range: 4, xp: 2}
  wesker: {perception: 8, hp: 36, armour: 18, hits: 7, damage: 5, range: 5, xp: 10}
  master: {perception: 9, hp: 30, armour: 10, hits: 7, damage: 4, range: 5, xp: 15, loot: true}
  horrigan: {perception: 9, hp: 44, armour: 20, hits: 8, damage: 5, range: 5, xp: 20}
  companion: {perception: 5, hp: 10, armour: 3, hits: 6, damage: 3, range: 4, xp: 0}

tiles:
  start: {land: start, count: 4, sites: [cache, quest]}
  megaton: {land: good_town, guards: 2, boss: wesker, sites: [trader, doctor, quest, recruit]}
  harris_town: {land: good_town, guards: 2, sites: [trader, doctor, quest, recruit, harris]}
  gizmo_town: {land: bad_town, guards: 2, sites: [trader, doctor, casino, recruit, gizmo]}
  bad_town: {land: bad_town, guards: 2, sites: [trader, doctor, casino, recruit]}
  vault: {land: vault, count: 3, tokens: 3, traps: 1, sites: [computer, lock]}
  deep_vault: {land: vault, tokens: 3, traps: 1, sites: [computer, lock, strongroom]}
  calm_wilds: {land: wilds, count: 3, tokens: 2, traps: 1, water: 8, swamp: 4, sites: [cache]}
  wilds: {land: wilds, count: 2, tokens: 3, traps: 1, water: 8, swamp: 4, sites: [cache]}
  ghoul_wilds: {land: wilds, tokens: 3, traps: 1, water: 8, swamp: 4, sites: [cache, ghoul_camp]}
  deadly_wilds: {land: wilds, count: 3, tokens: 4, traps: 1, water: 8, swamp: 4, sites: [cache]}
  mariposa: {land: mariposa, tokens: 4, boss: master, sites: [computer, lock, vat]}
  brotherhood: {land: brotherhood, guards: 2, sites: [bunker]}
  enclave: {land: enclave, guards: 2, sites: [barracks]}
  horrigan: {land: horrigan, tokens: 2, boss: horrigan, sites: [computer, lock]}

heroes:
  - {name: Bruiser, special: [9, 5, 8, 2, 3, 7, 6], tags: [melee, heavy, explosives]}
  - {name: Thief, special: [4, 8, 4, 2, 6, 10, 6], tags: [sneak, steal, lockpick]}
  - {name: Diplomat, special: [4, 4, 5, 9, 6, 4, 8], tags: [speech, barter, firearms]}
  - {name: Scientist, special: [5, 6, 6, 5, 8, 4, 6], tags: [hacking, repair, energy]}
