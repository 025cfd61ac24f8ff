"""Describing a game in words, for people, for language models and for replays."""
