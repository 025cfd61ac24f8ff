"""The table at which a person plays against agents, behind `mutant play`."""
