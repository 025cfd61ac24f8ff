"""Run folders, stored parts and workers, which every kind of run shares."""
