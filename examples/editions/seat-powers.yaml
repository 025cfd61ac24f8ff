# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# A power for each seat. `seats` gives an effect to some players only, which makes each seat a
# character.
#
#     mutant rules --rules seat-powers.yaml      # Read the rule sheet.
#     mutant balance --rules seat-powers.yaml    # See which seat's power is the strongest.
name: Four characters
players: 4

effects:
  # Seat 0 gets a second wall from the deck whenever it lays one while it trails.
  - {name: Mason, seats: [0], when: wall_laid, if: behind, do: build}

  # Seat 1 takes a card from the owner of each wall that it fells.
  - {name: Thief, seats: [1], when: wall_falls, do: steal_card}

  # Seat 2 draws a card for each FEV that it loads.
  - {name: Chemist, seats: [2], when: load, do: draw}

  # Seat 3 sees a wall of each opponent when it makes a mutant. So does the rest of the table.
  - {name: Scout, seats: [3], when: make, who: rivals, do: reveal}
