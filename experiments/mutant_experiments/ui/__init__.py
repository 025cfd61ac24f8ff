"""What a person plays and watches: the table, and replays."""
