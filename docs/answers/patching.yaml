# Can patching be made to matter? docs/findings.md has the result.
name: Rewarded repairs
players: 2
patchable: HGF
effects:
  - {name: Repair, when: patch, do: score}
targets:
  patch_worth: at least 5 points
  length: at most 20
