# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# A cost for a push. In the printed game, a card that fells a wall comes back, so one card can
# fell wall after wall. Here it is spent, and a wrong guess also shows the table one of your walls.
#
#     mutant rules --rules push-cost.yaml      # Read the rule sheet.
#     mutant explain --rules push-cost.yaml    # See how often each effect happens.
name: Costly pushes
players: 2

effects:
  - name: Worn out
    when: wall_falls
    do: lose_card         # The attacker discards the card that they pushed with.
    # card: H             # Take the # away to charge only for a push with a Human.

  - name: Off guard
    when: wall_holds      # The push failed. The player is still the attacker.
    do: reveal            # With no `who`, it is the player who shows a wall.
