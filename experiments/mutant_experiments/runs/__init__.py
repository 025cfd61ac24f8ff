"""A run's folder, its parts and its workers. Nothing here knows one kind of run from another."""
