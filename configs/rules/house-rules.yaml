# A rule file to start from. Copy it, change some lines, and run
#
#     mutant balance --rules my-rules.yaml
#
# A line that starts with # is ignored. As it stands, this is the printed game.
name: My house rules

players: 2                    # 2 to 16
# teams: 2v2                  # Or 3v3, 2v1, 2v2v2. The number of players must match.

mutants_to_win: 3             # For each member of a team
walls_per_vat: 4              # 1 to 4
starting_hand: 1              # Or one number for each seat, such as [0, 1]
starting_walls: 0             # Dealt before play. Or one number for each seat
# hand_limit: 2               # Left out, it is the number of players.
# deck: {H: 20, G: 20, F: 20} # Humans, Ghouls and FEV
max_pushes: none              # In one turn
max_rounds: 500               # After that, a game counts as unfinished.
truce_rounds: 0               # Nobody pushes until this many rounds have ended.
visibility: hidden            # Or team, or open

mixing: yes                   # No takes that move out of the game.
patching: yes
assisting: yes

rotate_start: no              # Yes passes the first turn of a round on to the next seat.
finish_round: no              # Yes gives everyone the same number of turns.
tie_break: share              # With finish_round: share the win, or play_on

# Where the rulebook is silent
make_uses_all_fev: no         # Does a mutant empty the vat?
patch_saves_fev: yes          # Does a patch come in time to keep the FEV?
patch_stops_attacker: no      # Does a patch end the attacker's pushing?
draw_on_full_hand: no         # Does a full hand draw, and then discard?

# For an edition of your own. docs/editions.md has these in full.
beats: {H: G, G: F, F: H}     # For each card, the walls that it fells
patchable: H                  # The kinds of fallen wall that a Ghoul may patch
reach: none                   # How many seats away a push may go
effects: []                   # Such as [{name: Loot, when: wall_falls, do: steal_fev}]

# To say what you want of the game, take the # away from these. A study checks the targets, and
# `mutant balance --fix` searches for rules that meet them.
#
# targets:
#   fairness: 1               # The most points between a seat and its fair share
#   length: 150%              # Of the baseline's. Or in rounds: 15, or 10..15
#   shared_wins: 10%          # At most
#   skill: 80%                # At least, of the baseline's reward for skill
#   patches: at least 0.5     # Any other figure in docs/rule-files.md
#   lead_changes: at least 120% of baseline
#
# may_change:                 # What --fix may move. Left out, it tries all that it knows.
#   starting_walls: any
#   truce_rounds: [2, 4, 6]
#   effects: [{name: Repair, when: patch, do: draw}]
#
# baseline: printed           # The edition to compare with. Or a rule file, or {hand_limit: 3}

# To compare rules, take the # away from either of these, or from both.
#
# sweep:                      # Every combination of these values
#   players: 2..4
#   finish_round: [no, yes]
#
# variants:                   # Changes to the rules above, each with a name
#   Longer game: {mutants_to_win: 4}
#   Sudden death: {finish_round: yes, tie_break: play_on}
