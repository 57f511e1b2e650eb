"""Hotspots in words, for the page and the terminal."""

from collections.abc import Sequence
from datetime import timedelta

from letout.analysis.explain.results import Explanation, Hotspot
from letout.core import words


def tally(hotspots: Sequence[Hotspot]) -> str:
    if not hotspots:
        return "no unusual demand"
    surges = sum(hotspot.excess > 0 for hotspot in hotspots)
    counts = {"surge": surges, "slump": len(hotspots) - surges}
    found = words.listed([words.counted(count, noun) for noun, count in counts.items() if count])
    open_cases = sum(hotspot.lacks_cause for hotspot in hotspots)
    return found + (f", {open_cases:,} with a cause still to find" if open_cases else "")


def period(hotspot: Hotspot, explanation: Explanation) -> str:
    start, end = hotspot.start, hotspot.end
    year = explanation.first_day.year != explanation.last_day.year
    if explanation.by_date:
        last = end.date() - timedelta(days=1)
        return ("" if last == start.date() else f"{words.day(start)} to ") + words.day(last, year)
    until = words.clock(end) if end - start < timedelta(hours=20) else words.when(end)
    return f"{words.when(start, year=year)} to {until}"


def size(hotspot: Hotspot, explanation: Explanation) -> str:
    surge = hotspot.excess > 0
    bound = "about" if not hotspot.saturated_slots else "at least" if surge else "at most"
    return (
        f"{bound} {words.about(abs(hotspot.excess))} {'more' if surge else 'fewer'} {explanation.site.unit} than usual"
    )


def over_capacity(length: timedelta) -> str:
    if not length:
        return "Never over capacity."
    hours = length / timedelta(hours=1)
    exact = f"{hours:.3g} hours" if 1 < hours < 48 else words.span(length)
    return f"At or over capacity for {exact}."
