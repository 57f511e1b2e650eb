"""The briefing: what needs action, what changed, and each site's coming days, as one HTML page."""

from letout.report.briefing.outlook import Outlook, outlook
from letout.report.briefing.records import Briefing, Change, Failure, RecentHotspot, Score, StaleSource

__all__ = ["Briefing", "Change", "Failure", "Outlook", "RecentHotspot", "Score", "StaleSource", "outlook"]
