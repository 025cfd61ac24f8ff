"""A study's findings as sentences, tables and plots."""
