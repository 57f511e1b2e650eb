"""Where and when trips begin and end, and the ways that they go."""
