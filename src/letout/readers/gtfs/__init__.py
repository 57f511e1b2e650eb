"""GTFS feeds: which vehicles call at a site, and when."""

from letout.readers.gtfs.feed import Feed, read_feed
from letout.readers.gtfs.timetable import FeedTimetable, day_start, feed_timetable

__all__ = ["Feed", "FeedTimetable", "day_start", "feed_timetable", "read_feed"]
