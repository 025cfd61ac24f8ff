# Can one player against two be made fair? docs/findings.md has the result.
name: The lone builder
teams: 2v1
mutants_to_win: [4, 2, 4]
effects:
  - {name: Lone builder, when: turn_starts, seats: [1], do: build}
targets:
  fairness: at most 5 points
  length: at most 30
