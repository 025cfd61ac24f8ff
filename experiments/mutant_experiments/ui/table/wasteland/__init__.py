"""Wasteland in plain words, for someone who has not read its rules."""
