"""Numbers and times as they are written for people."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from math import floor, isfinite, log10


def number(value: float, decimals: int = 0) -> str:
    return f"{value:z,.{decimals}f}" if isfinite(value) else "–"


def about(value: float) -> str:
    """An estimate, to the two figures that it can bear."""
    return number(round(value, 1 - floor(log10(abs(value)))) if isfinite(value) and value else value)


def percent(share: float) -> str:
    return f"{share:z.0%}" if isfinite(share) else "–"


def chance(share: float) -> str:
    """A share of sample paths, which can never show that something is certain."""
    return "over 99%" if share >= 0.995 else "under 1%" if share <= 0.005 else percent(share)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def wrote(paths: Sequence[object]) -> str:
    return f"Wrote {listed([str(path) for path in paths])}"


def day(moment: date, year: bool = False) -> str:
    return f"{moment:%a} {moment.day} {moment:%b}" + (f" {moment.year}" if year else "")


def clock(moment: datetime) -> str:
    return f"{moment:%H:%M}"


def roughly(moment: datetime) -> str:
    """An estimated time of day, to five minutes."""
    return clock(datetime.fromtimestamp(round(moment.timestamp() / 300) * 300, moment.tzinfo))


def when(moment: datetime, has_time: bool = True, year: bool = False) -> str:
    return day(moment, year) + (f", {clock(moment)}" if has_time else "")


def span(length: timedelta) -> str:
    """A length of time, in its one most telling unit."""
    minutes = round(length.total_seconds() / 60)
    if minutes >= 48 * 60 or (minutes and minutes % (24 * 60) == 0):
        return counted(round(minutes / (24 * 60)), "day")
    if minutes >= 120 or minutes == 60:
        return counted(round(minutes / 60), "hour")
    return counted(minutes, "minute")


def printable(text: str) -> str:
    """Outside text on one line, with nothing that a terminal would act on."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
