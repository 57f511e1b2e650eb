"""Methods from the literature, written from their descriptions."""
