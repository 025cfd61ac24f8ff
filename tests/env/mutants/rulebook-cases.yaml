# Worked cases for docs/rules.md. Start from `position`, play `moves`, then compare the fields
# under `expect`; a field that is not named is not compared. `legal` is the full list of
# moves after that, in any order.
- name: a wall takes the first empty slot
  position: {seats: [{hand: HG, walls: "F-F-"}, {}]}
  moves: [wall G 0]
  expect: {phase: mix, seats: [{hand: H, walls: "FGF-"}, {}]}
- name: no virus goes into an unfinished vat
  position: {seats: [{hand: FF, walls: "GGG-"}, {}]}
  legal: [pass, wall F 0]
- name: virus stacks in a finished vat
  position: {seats: [{hand: GF, walls: GGGG, fev: 1}, {}]}
  moves: [load 0]
  expect: {phase: mix, seats: [{hand: G, fev: 2}, {}]}
- name: a seat is asked even when its hidden hand leaves only a pass
  position: {phase: push, seats: [{hand: GG, walls: GGGG, fev: 1}, {walls: "H---"}]}
  moves: [pass]
  expect: {phase: make, to_act: 0}
  legal: [pass]
- name: a mix chooses from walls and hand together
  position: {phase: mix, seats: [{hand: GF, walls: "HH--"}, {}]}
  legal: [pass, mix HH, mix HG, mix HF, mix GF]
- name: a mix keeps the slots and the virus
  position: {phase: mix, seats: [{hand: G, walls: GGHG, fev: 2}, {walls: "F---"}]}
  moves: [mix GGGG]
  expect: {phase: push, seats: [{hand: H, walls: GGGG, fev: 2}, {}]}
- name: Human beats Ghoul, the vat spills, the turn restarts at place
  position: {phase: push, seats: [{hand: H}, {hand: G, walls: HGHH, fev: 2}]}
  moves: [push H 1 e]
  expect: {phase: place, to_act: 0, discards: GFF, seats: [{hand: H}, {hand: G, walls: "H-HH", fev: 0}]}
- name: Ghoul beats FEV, in an unfinished vat too
  position: {phase: push, seats: [{hand: G}, {walls: "F---"}]}
  moves: [push G 1 n]
  expect: {phase: place, discards: F, seats: [{hand: G}, {walls: "----"}]}
- name: equal cards fail, and the turn goes on to make
  position: {phase: push, seats: [{hand: HG, walls: GGGG, fev: 1}, {walls: "G---"}]}
  moves: [push G 1 n]
  expect: {phase: make, discards: G, seats: [{hand: H}, {walls: "G---"}]}
- name: a patch keeps the vat whole, and the attacker still goes again
  position: {phase: push, seats: [{hand: F}, {hand: HG, walls: HFFF, fev: 1}]}
  moves: [push F 1 n, patch]
  expect: {phase: place, to_act: 0, discards: H, seats: [{hand: F}, {hand: H, walls: GFFF, fev: 1}]}
- name: a defender without a Ghoul is asked all the same
  position: {phase: push, seats: [{hand: F}, {hand: H, walls: HFFF, fev: 1}]}
  moves: [push F 1 n]
  expect: {phase: patch, to_act: 1, turn: 0, seats: [{}, {walls: "-FFF", fev: 1}]}
  legal: [pass]
- name: a declined patch spills the vat
  position: {phase: push, seats: [{hand: F}, {hand: G, walls: HFFF, fev: 1}]}
  moves: [push F 1 n, pass]
  expect: {phase: place, discards: HF, seats: [{}, {hand: G, walls: "-FFF", fev: 0}]}
- name: a chain of pushes places a card on every lap
  position: {phase: push, seats: [{hand: HG}, {walls: "GG--"}]}
  moves: [push H 1 n, wall G 0, pass, push H 1 e, wall H 0]
  expect: {turn: 0, phase: mix, seats: [{hand: "", walls: "GH--"}, {walls: "----"}]}
- name: a mutant uses one virus, once a turn, and a full hand draws nothing
  position: {phase: make, seats: [{hand: HH, walls: GGGG, fev: 2}, {hand: GG}]}
  moves: [make 0]
  expect: {turn: 1, discards: HF, seats: [{hand: H, fev: 1, mutants: 1}, {hand: GG}]}
- name: the third mutant wins at once
  position: {phase: make, seats: [{hand: H, walls: GGGG, fev: 1, mutants: 2}, {}]}
  moves: [make 0]
  expect: {phase: over, winners: [0]}
- name: an empty deck is rebuilt from the discards
  rules: {deck: [3, 6, 3]}
  position: {phase: push, deck: "", discards: F, seats: [{hand: HG, walls: GGGF}, {hand: H, walls: HGGF}]}
  moves: [pass]
  expect: {turn: 1, deck: "", discards: "", seats: [{}, {hand: HF}]}
- name: with no card anywhere the draw is skipped
  rules: {deck: [3, 6, 3]}
  position: {phase: push, deck: "", seats: [{hand: HG, walls: GGGF}, {hand: H, walls: HGGF, fev: 1}]}
  moves: [pass]
  expect: {turn: 1, phase: place, seats: [{}, {hand: H}]}
- name: the round limit ends the game with no winner
  rules: {max_rounds: 7}
  position: {round: 7, turn: 1, phase: push, seats: [{walls: "H---", mutants: 2}, {hand: G}]}
  moves: [pass]
  expect: {phase: over, round: 7, winners: []}
- name: a teammate's table takes walls and virus
  rules: {players: 4, teams: [0, 1, 0, 1]}
  position: {seats: [{hand: F}, {}, {walls: GGGG}, {}]}
  legal: [pass, wall F 0, load 2]
- name: a teammate's wall cannot be pushed
  rules: {players: 4, teams: [0, 1, 0, 1]}
  position: {phase: push, seats: [{hand: H}, {walls: "--F-"}, {walls: GGGG}, {}]}
  legal: [pass, push H 1 s]
- name: the helper's card alone can win the push, and both cards return
  rules: {players: 4, teams: [0, 1, 0, 1]}
  position: {phase: push, seats: [{hand: H}, {walls: "F---"}, {hand: G}, {}]}
  moves: [push H 1 n, assist G]
  expect: {phase: place, to_act: 0, discards: F, seats: [{hand: H}, {walls: "----"}, {hand: G}, {}]}
- name: a failed push with help loses both cards
  rules: {players: 4, teams: [0, 1, 0, 1]}
  position: {phase: push, seats: [{hand: H}, {hand: FFFF, walls: "H---"}, {hand: G}, {}]}
  moves: [push H 1 n, assist G]
  expect: {turn: 1, discards: HG, seats: [{hand: ""}, {walls: "H---"}, {hand: ""}, {}]}
- name: teammates are asked in seat order until one helps
  rules: {players: 6, teams: [0, 1, 0, 1, 0, 1]}
  position: {turn: 2, phase: push, seats: [{hand: F}, {walls: "H---"}, {hand: G}, {}, {hand: H}, {}]}
  moves: [push G 1 n, pass]
  expect: {phase: assist, to_act: 0, push: {card: G, seat: 1, slot: "n"}}
- name: a team wins at three mutants a member, in any of its vats
  rules: {players: 4, teams: [0, 1, 0, 1]}
  position: {phase: make, seats: [{hand: H, mutants: 4}, {}, {walls: GGGG, fev: 1, mutants: 1}, {}]}
  moves: [make 2]
  expect: {phase: over, winners: [0, 2], seats: [{mutants: 5}, {}, {fev: 0, mutants: 1}, {}]}
- name: a team of one needs three
  rules: {players: 3, teams: [0, 1, 0]}
  position: {turn: 1, phase: make, seats: [{mutants: 5}, {hand: H, walls: GGGG, fev: 1, mutants: 2}, {}]}
  moves: [make 1]
  expect: {phase: over, winners: [1]}
