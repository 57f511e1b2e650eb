"""Putting the page together."""

from collections.abc import Sequence
from itertools import accumulate

from letout.analysis.explain.results import Explanation
from letout.core import words
from letout.report.explanation import charts, wording
from letout.report.page import render_page

# Of each site's largest hotspots, how many get a chart and how many more a line. A region's sites share these.
CHARTED, LISTED = 24, 1000
FEWEST_CHARTED, OPEN_SITES = 3, 3


def render_explanation(explanations: Sequence[Explanation]) -> str:
    days = [day for explanation in explanations for day in (explanation.first_day, explanation.last_day)]
    ends = sorted({min(days), max(days)}) if days else []
    first_numbers = accumulate((len(explanation.hotspots) for explanation in explanations), initial=1)
    return render_page(
        "explanation.html",
        "Unusual demand",
        period=" to ".join(words.day(day, year=day == ends[-1] or day.year != ends[-1].year) for day in ends),
        sites=list(zip(explanations, first_numbers, strict=False)),
        hotspots=[hotspot for explanation in explanations for hotspot in explanation.hotspots],
        charted=max(CHARTED // max(len(explanations), 1), FEWEST_CHARTED),
        listed=LISTED // max(len(explanations), 1),
        unfolded=len(explanations) <= OPEN_SITES,
        uses_open_meteo=any(explanation.site.weather == "open-meteo" for explanation in explanations),
        wording=wording,
        charts=charts,
    )
