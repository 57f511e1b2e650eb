"""A site's coming days: the parts of its demand, and the band."""

from typing import Any

import numpy as np
import pandas as pd

from letout.core.series import DAY
from letout.report.briefing.outlook import Outlook
from letout.report.page import BLUE, GREEN, INK, ORANGE, chart_text

PARTS = {"habitual": ("Habitual", "#c3cad2"), "weather": ("Weather", GREEN), "events": ("Events", ORANGE)}
BAND = "rgba(86, 180, 233, 0.28)"


def site_chart(outlook: Outlook) -> dict[str, Any]:
    table, daily = outlook.table, outlook.step >= DAY
    decimals = 0 if table["mean"].max() >= 50 else 1
    values = {name: _rounded(table[name], decimals) for name in ("mean", "q10", "q90", *PARTS)}
    across = _across(table.index, outlook.step)
    parts = [name for name in PARTS if name == "habitual" or any(values[name])]
    traces = _bars(values, parts) if daily else _areas(values, parts)
    top = 1.14 * max(*values["q90"], *values["mean"], 1)
    return {
        "data": [*({**across, **trace} for trace in traces), *([] if daily else [_starts(outlook, 0.95 * top)])],
        "layout": {
            "hovermode": "x unified",
            "barmode": "relative",
            "legend": {"traceorder": "normal", "font": {"size": 11}},
            "xaxis": {
                "type": "date",
                "showgrid": not daily,
                "showline": True,
                "tickangle": 0,
                "ticklabelmode": "instant" if daily else "period",
                "hoverformat": "%a %-d %b" if daily else "%a %-d %b, %H:%M",
                "tickformatstops": [
                    {"dtickrange": [None, 86_399_999], "value": "%H:%M<br>%a %-d"},
                    {"dtickrange": [86_400_000, None], "value": "%a<br>%-d %b"},
                ],
                **({"dtick": 86_400_000 * (1 + len(table) // 8)} if daily else {}),
            },
            "yaxis": {"range": [0, top], "fixedrange": True, "tickformat": ",~f", "hoverformat": ",~f"},
        },
    }


def _areas(values: dict[str, list[float]], parts: list[str]) -> list[dict[str, Any]]:
    edge = {"mode": "lines", "line": {"width": 0, "color": BAND}, "legendgroup": "band"}
    stacked = {"stackgroup": "parts", "mode": "lines"}
    return [
        *(
            {**stacked, "y": values[part], "name": name, "fillcolor": colour, "line": {"width": 0, "color": colour}}
            for part, (name, colour) in PARTS.items()
            if part in parts
        ),
        {**edge, "y": values["q10"], "name": "Low", "showlegend": False},
        {
            **edge,
            "y": values["q90"],
            "name": "80% band",
            "fill": "tonexty",
            "fillcolor": BAND,
            "hovertemplate": "High : %{y}<extra></extra>",
        },
        {"y": values["mean"], "name": "Expected", "mode": "lines", "line": {"color": BLUE, "width": 1.4}},
    ]


def _bars(values: dict[str, list[float]], parts: list[str]) -> list[dict[str, Any]]:
    low, mean, high = (np.array(values[name]) for name in ("q10", "mean", "q90"))
    band = {"array": (high - mean).clip(0).tolist(), "arrayminus": (mean - low).clip(0).tolist(), "thickness": 1.4}
    return [
        *({"type": "bar", "y": values[p], "name": PARTS[p][0], "marker": {"color": PARTS[p][1]}} for p in parts),
        {
            "y": values["mean"],
            "name": "Expected, 80% band",
            "mode": "markers",
            "marker": {"color": INK},
            "error_y": band,
        },
    ]


def _starts(outlook: Outlook, height: float) -> dict[str, Any]:
    events = [crowd.event for crowd in outlook.crowds if crowd.event.start >= outlook.table.index[0]]
    return {
        "x": [f"{event.start:%Y-%m-%d} {f'{event.start:%H:%M}' if event.has_time else '12:00'}" for event in events],
        "y": [height] * len(events),
        "text": [chart_text(event.title[:60]) for event in events],
        "mode": "markers",
        "marker": {"symbol": "triangle-down", "size": 8, "color": INK},
        "showlegend": False,
        "hovertemplate": "%{text}<extra></extra>",
    }


def _across(slots: pd.DatetimeIndex, step: pd.Timedelta) -> dict[str, Any]:
    """Plotly knows no time zones, so it gets the wall clock: in two numbers, unless the clocks change."""
    clock = slots.tz_localize(None)
    if (clock[1:] - clock[:-1] == step).all():
        return {"x0": f"{clock[0]:%Y-%m-%d %H:%M}", "dx": step.total_seconds() * 1000}
    return {"x": clock.strftime("%Y-%m-%d %H:%M").tolist()}


def _rounded(column: pd.Series, decimals: int) -> list[float]:
    rounded = column.fillna(0).round(decimals)
    return (rounded if decimals else rounded.astype(int)).tolist()
