"""The learner behind `expert`: every seat learns, at many tables and under many rules."""
