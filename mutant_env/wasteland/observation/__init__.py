"""What a seat is given: its observation, its history of events, and a potential for shaping."""
