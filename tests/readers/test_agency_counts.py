"""Counts laid out as agencies' reports are. Each file is written from a known series, and must give it back."""

import io
import zipfile
from datetime import time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import pytest

from letout.core.errors import InputError
from letout.core.settings import Site
from letout.readers.counts import read_counts

ZONE = ZoneInfo("America/New_York")
HOUR, QUARTER, MINUTE = (pd.Timedelta(minutes=minutes) for minutes in (60, 15, 1))


def series(start, days, step="h"):
    slots = pd.date_range(start, pd.Timestamp(start) + pd.Timedelta(days=days), freq=step, tz=ZONE, inclusive="left")
    return pd.Series(np.random.default_rng(0).integers(2, 2500, len(slots)), slots)


HOURLY, QUARTERS, DAILY = series("2024-01-13", 4), series("2024-01-13", 2, "15min"), series("2024-01-10", 9, "D")
SERVICE_DAYS = series("2024-01-13 04:00", 4)


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (path := tmp_path / "counts").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_counts(Site(id="arena", name="Arena", counts=path, **settings), ZONE).values.to_dict()

    return read


def csv(header, row, counts):
    return "\n".join([header, *(row(slot, count) for slot, count in counts.items())])


def workbook(*sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(text):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("counts.csv", text)
    return file.getvalue()


def by_day(counts):
    return [[slot.date(), *counts[slot:].iloc[:24].tolist()] for slot in counts.index[::24]]


def rows(counts, row):
    return [row(slot.tz_localize(None), count) for slot, count in counts.items()]


THROUGH_CHANGES = {
    "Date,Hour,Entries": lambda t, n: f"{t:%F},{t.hour + 1},{n}",
    "Date,HE,Entries": lambda t, n: f"{t:%F},{(t - t.replace(hour=0, fold=0)) // HOUR + 1},{n}",
    "Date,Hour Ending,Entries": lambda t, n: f"{t:%F},{t + HOUR:%H:%M},{n}",
    "Date,Time,Entries": lambda t, n: f"{t:%F},{t.hour + 1:02}00,{n}",
    "Hour Ending,Entries": lambda t, n: f"{t + HOUR:%F %H:%M},{n}",
    "Time,Entries": lambda t, n: f"{t:%F} {t.hour + 1}:00,{n}",
    "interval_end,count": lambda t, n: f"{(t + HOUR).isoformat()},{n}",
    "Period End,Period Start,count": lambda t, n: f"{t + HOUR},{t},{n}",
    "Datum;Uhrzeit bis;Uhrzeit von;Fahrgäste": lambda t, n: f"{t:%d.%m.%Y};{t + HOUR:%H:%M};{t:%H:%M};{n},0",
    "Sensing_Date,HourDay,count": lambda t, n: f"{t:%F},{t.hour},{n}",
    "time,timezone,count": lambda t, n: f"{t.tz_convert('Asia/Tokyo'):%F %H:%M},Asia/Tokyo,{n}",
}


@pytest.mark.parametrize("start", ["2024-03-09", "2024-11-02"])
@pytest.mark.parametrize("header", THROUGH_CHANGES)
def test_when_hours_are_named_any_usual_way_then_both_changes_of_the_clocks_are_kept(read, header, start):
    counts = series(start, 3)
    assert read(csv(header, THROUGH_CHANGES[header], counts)) == counts.to_dict()


@pytest.mark.parametrize("start", ["2024-03-09", "2024-11-02"])
def test_when_the_settings_say_that_times_end_their_slots_then_they_move_back(read, start):
    counts = series(start, 3, "15min")
    content = csv("time,count", lambda t, n: f"{t + QUARTER:%F %H:%M},{n}", counts)
    assert read(content, time_marks="end") == counts.to_dict()


def subtotals(counts):
    for day, own in counts.groupby(counts.index.date):
        yield from rows(own, lambda t, n, day=day: [None if t.hour else day, t.time(), n])
        yield [f"{day:%m/%d/%Y} Total", None, int(own.sum())]


TITLES = [["Gate report"], ["Site:", "Arena", "Start:", "January", "Interval:", 60], []]
TWO_SITES = rows(HOURLY, lambda t, n: [t, 1, 1, n, 1])
LAYOUTS = {
    "last minutes": (
        QUARTERS,
        lambda c: csv("Date,Time Period Ending,Volume", lambda t, n: f"{t:%F},{t + QUARTER - MINUTE:%T},{n}", c),
    ),
    "time bands": (
        QUARTERS,
        lambda c: csv("Date,Time from-to,n", lambda t, n: f"{t:%F},{t:%H%M}-{t + QUARTER:%H%M},{n}", c),
    ),
    "decimal hours": (QUARTERS, lambda c: csv("date,hour,n", lambda t, n: f"{t:%F},{t.hour + t.minute / 60},{n}", c)),
    "fractions of a day": (HOURLY, lambda c: csv("date,time,n", lambda t, n: f"{t:%F},{t.hour / 24},{n}", c)),
    "service days": (SERVICE_DAYS, lambda c: csv("date,time,n", lambda t, n: f"{t - 4 * HOUR:%F},{t:%H:%M},{n}", c)),
    "hours past 24": (
        SERVICE_DAYS,
        lambda c: csv("date,time,n", lambda t, n: f"{t - 4 * HOUR:%F},{(t.hour - 4) % 24 + 4}:00,{n}", c),
    ),
    "french weekdays": (DAILY, lambda c: csv("Date;Comptage", lambda t, n: f"mar. {t.day} janv. 2024;{n}", c)),
    "unusual site column": (HOURLY, lambda c: csv("time,gate,count", lambda t, n: f"{t},Park,1\n{t},Arena,{n}", c)),
    "zipped": (DAILY, lambda c: zipped(csv("time,count", lambda t, n: f"{t:%F},{n}", c))),
    "titles and a bare total": (
        HOURLY,
        lambda c: workbook([*TITLES, ["Time", "Count"], *rows(c, lambda t, n: [t, n]), [None, 9]]),
    ),
    "subtotals": (
        HOURLY,
        lambda c: workbook([["Date", "Time", "Entries"], *subtotals(c), ["Weekday average", None, 3]]),
    ),
    "24:00 in a workbook": (
        HOURLY,
        lambda c: workbook([["Date", "Time", "n"], *rows(c, lambda t, n: [t.date(), timedelta(hours=t.hour + 1), n])]),
    ),
    "hours across": (HOURLY, lambda c: workbook([["Date", *range(24)], *by_day(c)])),
    "hours ending across": (
        HOURLY,
        lambda c: workbook([["Date", *(f"HE{hour}" for hour in range(1, 25))], *by_day(c)]),
    ),
    "service day across": (
        SERVICE_DAYS,
        lambda c: workbook([["Date", *(time((hour + 4) % 24) for hour in range(24))], *by_day(c)]),
    ),
    "dates across": (HOURLY, lambda c: workbook(zip(["Time", *map(time, range(24))], *by_day(c), strict=True))),
    "sites down": (DAILY, lambda c: workbook([["Station", *c.index.date], ["Park", *[1] * len(c)], ["Arena", *c]])),
    "merged sites": (
        DAILY,
        lambda c: workbook(
            [
                ["Station", "Date", "n"],
                *(
                    row
                    for site in ("Park", "Arena")
                    for row in rows(
                        c, lambda t, n, site=site: [site if t.day == 10 else None, t, n if site == "Arena" else 1]
                    )
                ),
            ]
        ),
    ),
    "sites above": (
        HOURLY,
        lambda c: workbook([[None, "Park", None, "Arena"], ["Time", *["Entries", "Exits"] * 2], *TWO_SITES]),
    ),
    "measures below": (
        HOURLY,
        lambda c: workbook([["Time", "Park", None, "Arena"], [None, *["Entries", "Exits"] * 2], *TWO_SITES]),
    ),
    "a column added later": (
        DAILY,
        lambda c: workbook(
            [["Date", "Entries"], *rows(c[:4], lambda t, n: [t, n])],
            [["date", "entries", "Notes"], *rows(c[4:], lambda t, n: [t, n])],
        ),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_when_a_report_is_laid_out_another_way_then_its_counts_are_found(read, layout):
    counts, write = LAYOUTS[layout]
    assert read(write(counts)) == counts.to_dict()


def test_when_each_fare_has_its_own_row_then_a_setting_adds_them_up(read):
    content = csv("time,fare,ridership", lambda t, n: f"{t:%F %T},card,{n - 1}\n{t:%F %T},cash,1", HOURLY)
    with pytest.raises(InputError, match=r"row 3: .*add_rows = true.*count_site"):
        read(content)
    assert read(content, add_rows=True) == HOURLY.to_dict()


def test_when_each_entrance_has_a_column_then_those_chosen_are_added_up(read):
    content = csv("time,Entries (north),Entries (south),Park", lambda t, n: f"{t},{n - 1},1,7", HOURLY)
    with pytest.raises(InputError, match=r"north.*south.*count_column"):
        read(content)
    assert read(content, count_site=["Entries (north)", "Entries (south)"]) == HOURLY.to_dict()


def test_when_there_is_no_header_then_the_first_count_is_not_taken_for_one(read):
    with pytest.raises(InputError, match="no header row"):
        read(csv("", lambda t, n: f"{t},{n}", HOURLY))
