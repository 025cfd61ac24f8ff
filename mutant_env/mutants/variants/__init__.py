"""Rules other than the printed ones: sampling them, holding some out, and describing changes."""
