"""What each kind of input holds, and what is wrong with it."""
