"""Typed records, settings, local time and errors."""
