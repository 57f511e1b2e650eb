"""What was known at a moment, and its fusion into one table."""
