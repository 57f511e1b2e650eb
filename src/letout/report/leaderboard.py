"""A benchmark's leaderboard, as a page and as text."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import pandas as pd

from letout.core import words
from letout.report.page import BLUE, GREY, ORANGE, chart_text, render_page
from letout.research.ablations import ABLATIONS
from letout.research.leaderboard import NAMING, Benchmark

HEADINGS = {
    "nightly": {
        "mae": "MAE",
        "coverage80": "in band",
        "event_mae": "event MAE",
        "event_pinball": "event pinball",
        "event_coverage80": "event in band",
    },
    "daily": {"mae": "MAE", "published_mae": "paper's MAE", "rmse": "RMSE", "event_mae": "event-day MAE"},
}
COSTS = {"cpu_seconds": "CPU s", "memory_mb": "MB"}


@dataclass(frozen=True)
class Board:
    """One site under one protocol."""

    title: str
    days: str
    measure: str  # the one that ranks it
    table: pd.DataFrame
    figure: dict[str, Any]
    ablation: pd.DataFrame


def render_leaderboard(result: Benchmark) -> str:
    details = [
        (", ".join(names), ", ".join(f"{row.name} {_detail(row.value)}" for row in rows.itertuples()))
        for names, rows in result.details.query("inputs == 'all'").groupby(NAMING[:3], sort=False)
    ]
    return render_page(
        "leaderboard.html", "Leaderboard", boards=_boards(result), result=result, details=details, ablations=ABLATIONS
    )


def leaderboard_text(result: Benchmark) -> str:
    return "\n\n".join(
        f"{board.title}, {board.days}\n{table.to_string(index=False)}"
        for board in _boards(result)
        for table in (board.table, board.ablation)
        if len(table)
    )


def _boards(result: Benchmark) -> list[Board]:
    boards = []
    for (site, protocol), rows in result.leaderboard.groupby(["site", "protocol"], sort=False):
        measure = "event_pinball" if rows["event_pinball"].notna().any() else "mae"
        headings = {name: heading for name, heading in HEADINGS[protocol].items() if rows[name].notna().any()}
        steps = result.ablation[(result.ablation["site"] == site) & (result.ablation["protocol"] == protocol)]
        first, last = (words.day(rows[name].iloc[0], year=True) for name in ("first_day", "last_day"))
        accuracy = {name: heading for name, heading in headings.items() if name != "published_mae"}
        boards.append(
            Board(
                f"{site}: {protocol} protocol",
                f"{first} to {last}",
                HEADINGS[protocol][measure],
                _shown(rows, ["model"], headings | COSTS, measure, HEADINGS[protocol][measure]),
                _figure(rows, measure, HEADINGS[protocol][measure]),
                _shown(steps, ["model", "inputs"], accuracy, measure, HEADINGS[protocol][measure]),
            )
        )
    return boards


def _shown(rows: pd.DataFrame, naming: list[str], headings: dict[str, str], measure: str, label: str) -> pd.DataFrame:
    cells = {
        heading: [_cell(name, float(value)) for value in rows[name].astype(float)] for name, heading in headings.items()
    }
    changes = rows[[f"{measure}_{part}" for part in ("change", "low", "high")]].astype(float).to_numpy()
    differences = [
        f"{change:+z,.2f} ({low:+z,.2f} to {high:+z,.2f}) from {versus}" if isfinite(change) else ""
        for (change, low, high), versus in zip(changes, rows["versus"], strict=True)
    ]
    if any(differences):
        cells[f"change in {label}"] = differences
    return rows[naming].assign(**cells)


def _cell(name: str, value: float) -> str:
    if "coverage" in name:
        return words.percent(value)
    return words.number(value, 0 if name in COSTS else 2)


def _detail(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _figure(rows: pd.DataFrame, measure: str, label: str) -> dict[str, Any]:
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [chart_text(model) for model in rows["model"]],
        "x": rows[measure].tolist(),
        "marker": {"color": [ORANGE if model == "letout" else BLUE for model in rows["model"]]},
        "texttemplate": "%{x:,.2f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = {
        "xaxis": {"title": {"text": f"{label} (lower is better)"}, "zerolinecolor": GREY},
        "yaxis": {"type": "category", "autorange": "reversed", "automargin": True, "ticksuffix": " "},
        "margin": {"r": 50},
    }
    return {"data": [bars], "layout": layout}
