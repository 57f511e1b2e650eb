"""Times, venues, types, duplicates and embeddings from event text."""
