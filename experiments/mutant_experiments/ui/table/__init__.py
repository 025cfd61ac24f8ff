"""A person at the table, behind `mutant play`."""
