# yaml-language-server: $schema=../../experiments/mutant_experiments/config/rule-file.schema.json
#
# A reward for patching. A printed patch costs a Ghoul and works only on a Human wall, so it is
# seldom played. Here any wall can be patched, and the patch pays for its card.
#
#     mutant rules --rules patch-reward.yaml      # Read the rule sheet.
#     mutant explain --rules patch-reward.yaml    # See whether players now patch.
name: Rewarded patches
players: 2

patchable: HGF              # The kinds of fallen wall: Human, Ghoul and FEV. The printed value is H.
patch_stops_attacker: true  # Or else the attacker could push at the new Ghoul at once.

effects:
  - name: Quick repair
    when: patch             # The player is the one who patched, and the other is the attacker.
    do: draw
    count: 2                # A hand that is then too large is cut down in its owner's own turn.
