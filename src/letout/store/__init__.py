"""Records and bytes on disk."""
