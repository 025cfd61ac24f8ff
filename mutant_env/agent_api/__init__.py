"""What an agent is: batched, recurrent, or a `Player` for one seat that may reply in text."""
