# Making Mutants with five cards, which is small enough to be solved. docs/exploitability.md has more.
#
#     mutant exploit heuristic --rules configs/rules/miniature.yaml
name: The miniature

players: 2
deck: {H: 2, G: 1, F: 2}
walls_per_vat: 1
starting_walls: 1
starting_hand: 0
mutants_to_win: 1
max_rounds: 2
