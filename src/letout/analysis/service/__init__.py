"""Extra departures and cabs, from a forecast's sample paths."""
