"""`mutant rules`: the rule sheet of an edition, for a terminal and as a page to print."""
