# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# Catching up. Whoever trails gets more cards, and the leader's walls become known, so that an
# early lead decides less.
#
#     mutant rules --rules catch-up.yaml      # Read the rule sheet.
#     mutant balance --rules catch-up.yaml    # Compare it with the printed game.
name: Catching up
players: 4

effects:
  - name: Catch up
    when: turn_starts     # After the usual draw
    if: behind            # Some other side has made a larger part of its goal.
    do: draw

  - name: In the spotlight
    when: make            # The new mutant is already counted.
    if: ahead             # Of every other side. A tie is not enough.
    do: reveal
    count: 2
