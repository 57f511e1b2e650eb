"""Hotspots and their causes, service plans, trip patterns."""
