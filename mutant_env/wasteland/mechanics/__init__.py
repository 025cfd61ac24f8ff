"""The rules, with a module for each subject of the rulebook. Each changes a `World`."""
