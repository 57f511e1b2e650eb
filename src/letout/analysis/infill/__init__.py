"""Zones without counts, estimated from their neighbours and posts (after Liu, Kong and Li 2016)."""
