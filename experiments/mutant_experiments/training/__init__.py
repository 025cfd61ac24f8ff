"""Trainers, learners and leagues. Only this room uses torch."""
