"""The heuristic for Wasteland. Like every agent, it reads only its observation."""
