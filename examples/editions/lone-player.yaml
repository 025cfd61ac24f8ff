# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# A handicap for a lone player. Under the printed rules, a pair nearly always beats one player,
# since it has two turns a round and can share one vat. These numbers are a start, and no verdict.
#
#     mutant rules --rules lone-player.yaml      # Read the rule sheet.
#     mutant balance --rules lone-player.yaml    # Measure how fair it is.
name: One against two
teams: 2v1                  # The teams sit in turn: seats 0 and 2 are the pair, and seat 1 is alone.

# A list has one count for each seat, from seat 0 on.
mutants_to_win: [3, 2, 3]   # A team adds its counts up, so the pair needs 6 and the lone player 2.
walls_per_vat: [4, 3, 4]    # A smaller vat is finished sooner, and mended sooner.
hand_limit: [3, 4, 3]

effects:
  - name: Lone wolf
    when: turn_starts
    seats: [1]              # Only when seat 1 is the player
    do: draw
