name: Two against two
teams: 2v2
finish_round: yes
deck: {H: 9, G: 8, F: 7}
