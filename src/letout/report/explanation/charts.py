"""A site's hotspots through time, and one hotspot in its parts."""

from collections import Counter
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from letout.analysis.explain.results import Explanation, Hotspot, Kind
from letout.core.series import DAY
from letout.report.explanation import wording
from letout.report.page import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, VERMILION, YELLOW, chart_text

KINDS: dict[Kind, tuple[str, str]] = {
    "event": ("Events", ORANGE),
    "weather": ("Weather", GREEN),
    "holiday": ("Holidays", SKY),
    "condition": ("Conditions", BLUE),
    "recurring": ("Every year", PURPLE),
    "unexplained": ("Unexplained", GREY),
}
EVENT_COLOURS = (ORANGE, VERMILION, YELLOW)
DATES = {"type": "date", "showline": True, "showgrid": False, "tickangle": 0}
AMOUNTS = {"fixedrange": True, "tickformat": ",~f", "hoverformat": ",.0f"}


def colours(hotspot: Hotspot) -> list[str]:
    """One for each cause."""
    events = cycle(EVENT_COLOURS)
    return [next(events) if cause.kind == "event" else KINDS[cause.kind][1] for cause in hotspot.causes]


def timeline(explanation: Explanation, first_number: int) -> dict[str, Any]:
    """A bar for each hotspot. `customdata` holds the numbers of their places on the page."""
    hotspots, day = explanation.hotspots, DAY.total_seconds() * 1000
    days = (explanation.last_day - explanation.first_day).days + 1
    amounts: list[Counter[Kind]] = [Counter() for _ in hotspots]
    for by_kind, hotspot in zip(amounts, hotspots, strict=True):
        for cause in hotspot.causes:
            by_kind[cause.kind] += round(cause.amount)
    middles = [hotspot.start + (hotspot.end - hotspot.start) / 2 for hotspot in hotspots]
    widths = [max((hotspot.end - hotspot.start) / DAY * 0.9, days / 250) * day for hotspot in hotspots]
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": _wall_clock(pd.DatetimeIndex([middles[row] for row in rows])),
            "y": [amounts[row][kind] for row in rows],
            "width": [widths[row] for row in rows],
            "customdata": [first_number + row for row in rows],
            "hovertext": [wording.period(hotspots[row], explanation) for row in rows],
            "hovertemplate": f"%{{hovertext}}<br>{name}: %{{y}}<extra></extra>",
            "marker": {"color": colour, "line": {"width": 0}},
        }
        for kind, (name, colour) in KINDS.items()
        if (rows := [row for row, by_kind in enumerate(amounts) if kind in by_kind])
    ]
    stops = [
        {"dtickrange": [None, day - 1], "value": "%H:%M<br>%a %-d"},
        {"dtickrange": [day, "M1"], "value": "%-d %b"},
        {"dtickrange": ["M1", None], "value": "%b %Y"},
    ]
    margin = DAY * (0.25 + days / 100)
    ends = _wall_clock(
        pd.DatetimeIndex([explanation.first_day, explanation.last_day + DAY]) + pd.Index([-margin, margin])
    )
    return {
        "data": bars,
        "layout": {
            "barmode": "relative",
            "showlegend": True,
            "legend": {"traceorder": "normal", "font": {"size": 11}},
            "xaxis": {**DATES, "range": ends, "tickformatstops": stops},
            "yaxis": AMOUNTS,
        },
    }


def hotspot_chart(hotspot: Hotspot, explanation: Explanation) -> dict[str, Any]:
    """Each cause's bars stand on habitual demand, or hang from it, and reach to the count."""
    around, step = hotspot.around, explanation.step
    inside = (around.index >= hotspot.start) & (around.index < hotspot.end)
    times = around.index + (pd.Timedelta(0) if explanation.by_date else step / 2)
    everywhere, within = _wall_clock(times), _wall_clock(times[inside])
    above, below = (around["habitual"].to_numpy()[inside].copy() for _ in range(2))
    traces: list[dict[str, Any]] = []
    for cause, colour in zip(hotspot.causes, colours(hotspot), strict=True):
        bar = {"type": "bar", "x": within, "y": _rounded(cause.curve), "width": step.total_seconds() * 950}
        base, name = _rounded(np.where(cause.curve >= 0, above, below)), chart_text(cause.label[:40])
        traces.append({**bar, "base": base, "marker": {"color": colour}, "customdata": bar["y"], "name": name})
        traces[-1] |= {"showlegend": False, "hovertemplate": f"{name}: %{{customdata:+,.0f}}<extra></extra>"}
        above += np.maximum(cause.curve, 0)
        below += np.minimum(cause.curve, 0)
    for name, column, dash in (("Habitual", "habitual", "dot"), ("Counted", "observed", "solid")):
        line = {"color": INK, "width": 1.4, "dash": dash}
        traces.append({"x": everywhere, "y": _rounded(around[column]), "name": name, "mode": "lines", "line": line})
    if (full := around["saturated"].to_numpy()).any():
        marks = {"mode": "markers", "marker": {"symbol": "triangle-up", "size": 8, "color": INK}}
        traces.append(
            {"x": _wall_clock(times[full]), "y": _rounded(around["observed"][full]), "name": "At least"} | marks
        )
    clock = "%a<br>%-d %b" if explanation.by_date else "%H:%M<br>%a %-d"
    return {
        "data": traces,
        "layout": {
            "barmode": "overlay",
            "hovermode": "x unified",
            "legend": {"font": {"size": 11}},
            "xaxis": {**DATES, "tickformat": clock, "hoverformat": clock.replace("<br>", " "), "nticks": 7},
            "yaxis": {**AMOUNTS, "rangemode": "tozero"},
        },
    }


def _wall_clock(times: pd.DatetimeIndex) -> list[str]:
    return np.datetime_as_string(times.tz_localize(None).to_numpy(), "m").tolist()


def _rounded(values: np.ndarray | pd.Series) -> list[float]:
    return np.round(values, 1).tolist()
