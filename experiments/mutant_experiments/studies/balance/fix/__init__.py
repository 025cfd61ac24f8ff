"""The search for the smallest change of rules that meets the targets."""
