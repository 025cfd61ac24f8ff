"""What takes many trainings or tournaments: balance, exploiters and experiments over seeds."""
