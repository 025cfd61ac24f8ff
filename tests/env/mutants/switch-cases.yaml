# A case or more for each switch, in the format of rulebook-cases.yaml. Each must fail once its
# `switch` is put back to the default.
- name: sixteen players push across the whole table
  switch: players
  rules: {players: 16}
  position: {turn: 15, phase: push, seats: [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {walls: "---G"}, {hand: H}]}
  legal: [pass, push H 14 w]
- name: a wall for a teammate takes their first empty slot
  switch: teams
  rules: {players: 3, teams: [7, 3, 7]}
  position: {seats: [{hand: GF}, {}, {walls: "H-H-"}]}
  moves: [wall F 2]
  expect: {turn: 1, seats: [{hand: G, walls: "----"}, {}, {walls: "HFH-"}]}
- name: the deck holds what is not listed
  switch: deck
  rules: {deck: [2, 4, 3]}
  position: {discards: F, seats: [{hand: HG}, {walls: "G---"}]}
  expect: {deck: HGGFF}
- name: a larger hand limit draws a third card
  switch: hand_limit
  rules: {hand_limit: 3, deck: [9, 0, 1]}
  position: {phase: mix, seats: [{walls: "F---"}, {hand: HH}]}
  moves: [pass]
  expect: {turn: 1, seats: [{}, {hand: HHH}]}
- name: one mutant can be enough
  switch: mutants_to_win
  rules: {mutants_to_win: 1}
  position: {phase: make, seats: [{hand: H, walls: GGGG, fev: 1}, {}]}
  moves: [make 0]
  expect: {phase: over, to_act: null, winners: [0]}
- name: two walls finish a small vat
  switch: walls_per_vat
  rules: {walls_per_vat: 2}
  position: {seats: [{hand: GF, walls: "GH--"}, {}]}
  legal: [pass, load 0]
- name: the last allowed push still earns its place and mix
  switch: max_pushes
  rules: {max_pushes: 1}
  position: {phase: push, seats: [{hand: HH, walls: GGGG, fev: 1}, {walls: "GG--"}]}
  moves: [push H 1 n, pass, mix HGGG]
  expect: {phase: make, pushes: 1, seats: [{hand: HG}, {walls: "-G--"}]}
- name: with no pushes allowed nobody is asked to push
  switch: max_pushes
  rules: {max_pushes: 0}
  position: {seats: [{hand: H}, {walls: "G---"}]}
  moves: [pass]
  expect: {turn: 1, phase: place}
- name: one round can be the last
  switch: max_rounds
  rules: {max_rounds: 1}
  position: {turn: 1, seats: [{}, {hand: G}]}
  moves: [pass]
  expect: {phase: over, round: 1, turn: 1, winners: []}
- name: the round is played out and the win is shared
  switch: finish_round
  rules: {finish_round: true}
  position: {round: 4, phase: make, seats: [{hand: H, walls: GGGG, fev: 1, mutants: 2}, {hand: HH, walls: GGGG, fev: 1, mutants: 2}]}
  moves: [make 0, pass, pass, pass, make 1]
  expect: {phase: over, round: 4, turn: 1, winners: [0, 1]}
- name: a goal reached in the last round still wins
  switch: finish_round
  rules: {finish_round: true, max_rounds: 4}
  position: {round: 4, phase: make, seats: [{hand: H, walls: GGGG, fev: 1, mutants: 2}, {hand: GG}]}
  moves: [make 0, pass, pass]
  expect: {phase: over, round: 4, turn: 1, winners: [0]}
- name: the winning turn is a full turn, with its discard
  switch: finish_round
  rules: {finish_round: true, hand_limit: 1, starting_hand: 3}
  position: {turn: 1, phase: make, seats: [{}, {hand: HGF, walls: GGGG, fev: 1, mutants: 2}]}
  moves: [make 1]
  legal: [discard G, discard F]
- name: the next seat starts the next round
  switch: rotate_start
  rules: {players: 3, rotate_start: true}
  position: {turn: 2, seats: [{}, {}, {hand: G}]}
  moves: [pass]
  expect: {round: 2, turn: 1}
- name: a round that a later seat started goes on through seat 0
  switch: rotate_start
  rules: {players: 3, rotate_start: true}
  position: {round: 2, turn: 2, seats: [{}, {}, {hand: G}]}
  moves: [pass]
  expect: {round: 2, turn: 0}
- name: a tie can be played on
  switch: tie_break
  rules: {finish_round: true, tie_break: play_on}
  position: {round: 4, turn: 1, phase: make, seats: [{mutants: 3}, {hand: H, walls: GGGG, fev: 1, mutants: 2}]}
  moves: [make 1]
  expect: {phase: place, round: 5, turn: 0, winners: []}
- name: playing on ends with the round in which one side leads
  switch: tie_break
  rules: {finish_round: true, tie_break: play_on}
  position: {round: 5, turn: 1, phase: make, seats: [{mutants: 3}, {hand: H, walls: GGGG, fev: 1, mutants: 3}]}
  moves: [make 1]
  expect: {phase: over, round: 5, winners: [1]}
- name: a mutant can drain the vat
  switch: make_uses_all_fev
  rules: {make_uses_all_fev: true}
  position: {phase: make, seats: [{hand: H, walls: GGGG, fev: 3}, {}]}
  moves: [make 0]
  expect: {discards: HFFF, seats: [{fev: 0, mutants: 1}, {}]}
- name: a patch can come too late for the virus
  switch: patch_saves_fev
  rules: {patch_saves_fev: false}
  position: {phase: push, seats: [{hand: F}, {hand: G, walls: HFFF, fev: 2}]}
  moves: [push F 1 n, patch]
  expect: {phase: place, discards: HFF, seats: [{hand: F}, {walls: GFFF, fev: 0}]}
- name: a patch can stop the attacker, whose card still returns
  switch: patch_stops_attacker
  rules: {patch_stops_attacker: true}
  position: {phase: push, seats: [{hand: F, walls: GGGG, fev: 1}, {hand: G, walls: HFFF, fev: 1}]}
  moves: [push F 1 n, patch]
  expect: {phase: make, to_act: 0, push: null, seats: [{hand: F}, {walls: GFFF, fev: 1}]}
- name: a full hand can draw, and must then discard without a pass
  switch: draw_on_full_hand
  rules: {draw_on_full_hand: true, deck: [1, 2, 9]}
  position: {phase: mix, seats: [{walls: "H---"}, {hand: GG}]}
  moves: [pass, pass, pass]
  expect: {phase: discard, to_act: 1, seats: [{}, {hand: GGF}]}
  legal: [discard G, discard F]
- name: discards take one card a move, down to the limit
  switch: hand_limit
  rules: {hand_limit: 1, starting_hand: 3}
  position: {phase: discard, seats: [{hand: HGF}, {}]}
  moves: [discard G, discard H]
  expect: {turn: 1, discards: HG, seats: [{hand: F}, {}]}
- name: during a truce the turn goes from mix straight to make
  switch: truce_rounds
  rules: {truce_rounds: 2}
  position: {round: 2, phase: mix, seats: [{hand: H, walls: GGGG, fev: 1}, {walls: "G---"}]}
  moves: [pass]
  expect: {phase: make, to_act: 0}
- name: the round after a truce has pushes, and the last round of it has none
  switch: truce_rounds
  rules: {truce_rounds: 2}
  position: {round: 2, turn: 1, phase: mix, seats: [{hand: HH, walls: "G---"}, {hand: H, walls: "G---"}]}
  moves: [pass, pass, pass, push H 1 n]
  expect: {round: 3, turn: 0, seats: [{}, {walls: "----"}]}
- name: without mixing the turn goes from place straight to push
  switch: mixing
  rules: {mixing: false}
  position: {seats: [{hand: HG}, {walls: "G---"}]}
  moves: [wall G 0]
  expect: {phase: push, to_act: 0}
- name: without patching a fallen Human spills the vat at once
  switch: patching
  rules: {patching: false}
  position: {phase: push, seats: [{hand: F}, {hand: G, walls: HFFF, fev: 2}]}
  moves: [push F 1 n]
  expect: {phase: place, to_act: 0, discards: HFF, seats: [{hand: F}, {hand: G, walls: "-FFF", fev: 0}]}
- name: without assisting the wall is turned up at once
  switch: assisting
  rules: {teams: [0, 1, 0], assisting: false}
  position: {phase: push, seats: [{hand: H}, {walls: "G---"}, {hand: F}]}
  moves: [push H 1 n]
  expect: {phase: place, to_act: 0, seats: [{hand: H}, {walls: "----"}, {hand: F}]}
