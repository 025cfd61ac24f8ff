# Two heroes of your own beside the ready-made ones. Each game draws four of the six.
#   mutant balance --rules configs/rules/wasteland-heroes.yaml --agent heuristic
game: wasteland-v1
name: Six heroes
players: 4
heroes:
  - bruiser
  - thief
  - diplomat
  - scientist
  # Exactly 40 points over S P E C I A L, each from 1 to 10, and three tag skills.
  - name: Sniper
    special: [5, 10, 4, 2, 5, 6, 8]
    tags: [firearms, sneak, traps]
  - name: Charmer
    special: {S: 4, P: 5, E: 6, C: 10, I: 5, A: 4, L: 6}
    tags: [speech, barter, medicine]
