"""Unusual demand, found in hindsight and shared among its causes."""
