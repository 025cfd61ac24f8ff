"""Line-ups, matches, tournaments and suites."""
