# A solved game in which each vat has a dealt wall and a chosen one. docs/exploitability.md has more.
#
#     mutant exploit heuristic --rules configs/rules/two-walls.yaml
name: Two walls

players: 2
deck: {H: 3, G: 1, F: 3}
walls_per_vat: 2
starting_walls: 1
starting_hand: 1
mutants_to_win: 1
max_rounds: 2
mixing: false
