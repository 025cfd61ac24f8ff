"""User interfaces: the table to play at, replays, reviews and the course's exercise checks."""
