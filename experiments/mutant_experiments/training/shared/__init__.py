"""The `shared` learner, which trains Wasteland's network."""
