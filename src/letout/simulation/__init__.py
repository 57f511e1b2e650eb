"""A simulated city with known truth, for the demo and the tests."""
