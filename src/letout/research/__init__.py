"""Public data sets, peers, published methods and the leaderboard."""
