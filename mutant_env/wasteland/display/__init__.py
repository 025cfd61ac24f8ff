"""Showing a position as text or as an image, and describing it for language models."""
