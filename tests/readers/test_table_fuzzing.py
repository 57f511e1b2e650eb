from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from letout.core.errors import InputError
from letout.readers.conditions import read_conditions
from letout.readers.counts import counts_from_frame
from letout.readers.events import read_events
from letout.readers.numbers import read_numbers
from letout.readers.offsets import in_utc, wall_clock
from letout.readers.tables import read_table, table_from_frame
from letout.readers.times import read_times
from letout.readers.weather import read_weather

ZONE = ZoneInfo("America/New_York")
SAMPLES = [
    (
        lambda data, zone: counts_from_frame(read_table(data).cells, zone),
        "time,count\n2024-11-03 01:00,1\n2024-11-03 02:00,2",
    ),
    (
        read_events,
        "date,time,end,title,attendance,first_seen\n15/08/2024,7-10pm,,A,100,1 May 2024\n2024-08-16,8pm,1am,B,,",
    ),
    (read_weather, "time,temp_c,rain (in),issued\n2024-01-15T10:00Z,1.5,T,\n2024-01-15T11:00Z,-2,0.1,2024-01-14"),
    (
        read_weather,
        "STATION,DATE,REPORT_TYPE,HourlyDryBulbTemperature,DailyPrecipitation\nX,2024-01-15T23:59:00,SOD,5,1",
    ),
    (read_weather, "STATION,DATE,PRCP,TMAX\nUSW00000001,2024-01-15,1.00,50"),
    (read_conditions, "start,end,label,leave_out\n2024-08-01,2024-08-03 10:00,Closure,yes"),
]
NOISE = st.one_of(
    st.text(max_size=3), st.sampled_from([*',;"\n\r\t-:./0T', "99999999999", "1e999", "pm", "Total", "٣", ""])
)


@pytest.mark.parametrize(("read", "sample"), SAMPLES, ids=range(len(SAMPLES)))
@given(edits=st.lists(st.tuples(st.integers(0, 120), st.integers(0, 12), NOISE), min_size=1, max_size=3))
def test_when_a_file_is_damaged_then_it_is_read_or_refused_but_never_crashes(read, sample, edits):
    for place, length, noise in edits:
        place = len(sample) - place % (len(sample) + 1)
        sample = sample[:place] + noise + sample[place + length :]
    with suppress(InputError):
        assert read(sample.encode(), ZONE) is not None


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%A %d %B %Y,", "%b %d, %Y", "%d-%b-%y"]),
    st.sampled_from(["%H:%M", "%I:%M %p", "%I.%M%p", "%H:%M:00", "%Hh%M"]),
)
def test_when_a_moment_is_spelled_any_usual_way_then_it_reads_back(moment, day, clock):
    table = table_from_frame(pd.DataFrame({"time": [moment.strftime(f"{day} {clock}")]}), "times")
    assert read_times(table, "time", ZONE, day_first=True).wall[0] == np.datetime64(moment, "m")


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_when_numbers_are_grouped_as_in_any_country_then_they_read_back(cents, marks):
    written = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    table = table_from_frame(pd.DataFrame({"n": written}), "numbers")
    assert read_numbers(table, "n", "ask").tolist() == [value / 100 for value in cents]


@pytest.mark.parametrize("name", ["Europe/London", "America/Santiago", "America/Havana", "Australia/Lord_Howe"])
def test_when_offsets_are_found_by_day_then_they_equal_those_of_pandas(name):
    zone, utc = ZoneInfo(name), pd.date_range("2024-01-01", "2025-01-01", freq="30min")
    wall = wall_clock(utc.to_numpy(), zone)
    np.testing.assert_array_equal(wall, utc.tz_localize("UTC").tz_convert(zone).tz_localize(None))
    assert ((in_utc(wall, zone, 0) == utc) | (in_utc(wall, zone, 1) == utc)).all()
