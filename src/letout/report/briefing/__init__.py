"""The briefing: what needs action, what changed, and each site's coming days, as one HTML page."""

from letout.report.briefing.outlook import Outlook, outlook
from letout.report.briefing.records import Briefing, Change, Failure, RecentHotspot, Score, StaleSource
from letout.report.briefing.render import render_briefing

__all__ = [
    "Briefing",
    "Change",
    "Failure",
    "Outlook",
    "RecentHotspot",
    "Score",
    "StaleSource",
    "outlook",
    "render_briefing",
]
