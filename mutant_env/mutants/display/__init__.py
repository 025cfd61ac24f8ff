"""Showing a position as text or as an image, and saying why a move is illegal."""
