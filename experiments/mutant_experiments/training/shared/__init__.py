"""The learner of Wasteland's shared network."""
