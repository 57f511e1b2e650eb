"""Raw trip records: scanned with DuckDB, and counted by site and slot."""

from letout.readers.trips.counting import TripCounts, count_sites, site_counts

__all__ = ["TripCounts", "count_sites", "site_counts"]
