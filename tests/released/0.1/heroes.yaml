game: wasteland
heroes:
  - thief
  - {name: Sniper, special: [5, 10, 4, 2, 5, 6, 8], tags: [firearms, sneak, traps]}
mobs.rat.hp: 4
