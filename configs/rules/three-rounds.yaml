# The largest and longest of the solved games. docs/exploitability.md has more.
#
#     mutant exploit heuristic --rules configs/rules/three-rounds.yaml
name: Three rounds

players: 2
deck: {H: 3, G: 2, F: 2}
walls_per_vat: 1
starting_walls: 1
starting_hand: 0
mutants_to_win: 1
max_rounds: 3
mixing: false
