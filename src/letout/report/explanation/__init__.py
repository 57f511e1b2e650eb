"""The analysts' page: each site's hotspots and their causes."""

from letout.report.explanation.render import render_explanation

__all__ = ["render_explanation"]
