"""From played games to findings, and whether they meet a designer's targets."""
