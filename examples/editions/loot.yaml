# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# Loot for a push. In the printed game, a fallen wall only sets its owner back. Here the attacker
# also gains: one FEV comes out of the broken vat before the rest spills.
#
#     mutant rules --rules loot.yaml      # Read the rule sheet.
#     mutant explain --rules loot.yaml    # See how often the effect happens, and what it changes.
name: Loot
players: 3

effects:
  - name: Loot            # What the log and the rule sheet call it
    when: wall_falls      # The player is the attacker, and the other is the wall's owner.
    do: steal_fev         # A theft takes from the other, unless `who` says otherwise.
    count: 1              # From 1 to 9. An empty vat gives nothing.

# To pay for every fallen wall, even of an empty vat, try `do: steal_card`. It comes before the
# patch, so it can take the very Ghoul that the owner needed.
