"""Playing a study's games: its conditions, its skill levels and its sample sizes."""
