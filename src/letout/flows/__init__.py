"""Prefect flows: they order, retry and spread calls that work without Prefect."""
