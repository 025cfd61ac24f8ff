"""The heuristic and the shared network for Wasteland. Both read only their observation."""
