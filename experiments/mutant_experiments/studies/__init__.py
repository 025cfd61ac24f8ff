"""Studies that take many trainings or tournaments: balance, exploiters, experiments and more."""
