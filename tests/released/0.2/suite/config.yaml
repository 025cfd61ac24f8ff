suite: suite-v1
tables:
- 2p
games: 4
seed: 0
agents:
- builder-v1
exploit: null
