import gzip
import io
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from letout.core.errors import InputError
from letout.core.settings import Site, load_settings
from letout.readers.counts import counts_from_frame, read_counts

ZONE = ZoneInfo("America/New_York")
HOURS = pd.date_range("2024-01-13 22:00", periods=4, freq="h", tz=ZONE)
VALUES = [987, 1234, 0, 12345]


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / f"counts{len(list(tmp_path.iterdir()))}.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_counts(Site(id="arena", name="The Arena", counts=path, **settings), ZONE)

    return read


def lines(header, row):
    rows = (row.format(t=time, n=value, utc=time.tz_convert("UTC")) for time, value in zip(HOURS, VALUES, strict=True))
    return "\n".join([header, *rows]) + "\n"


CLEAN = lines("time,count", "{t:%Y-%m-%d %H:%M},{n}")
FORMS = {
    "clean": CLEAN,
    "offsets": lines("time,count", "{t:%Y-%m-%dT%H:%M:%S%z},{n}"),
    "utc": lines("timestamp,value", "{utc:%Y-%m-%dT%H:%M:%S.000Z},{n}"),
    "utc in the header": lines("Time (UTC),count", "{utc:%Y-%m-%d %H:%M},{n}"),
    "american": lines("Date Time,Entries", '{t:%m/%d/%Y %I:%M:%S %p},"{n:,}"'),
    "german": lines("Datum;Uhrzeit;Anzahl", "{t:%d.%m.%Y};{t:%H:%M};{n:,}").replace(",", "."),
    "decimal commas": lines("time;count", "{t:%d/%m/%y %H:%M};{n},0"),
    "date and hour": lines("date\thour\tTaps", "{t:%d-%b-%Y}\t{t.hour}\t{n}"),
    "parts": lines("year,month,day,hour,minute,n", "{t.year},{t.month},{t.day},{t.hour},0,{n}"),
    "ranges": lines("date,time,count", "{t:%Y%m%d},{t:%H}:00-{t:%H}:59,{n}"),
    "compact": lines("time,count", "{t:%Y%m%d%H%M},{n}"),
    "unnamed index": lines(",count", "{t},{n}"),
    "titles and totals": f"Gate counts\nDate:,2024-02-01\n\n{CLEAN}\nTotal,14566\nSource: city counters\n",
    "two exports joined": CLEAN + CLEAN,
    "merged dates": "date,time,count\n2024-01-13,22:00,987\n,23:00,1234\n,Total,2221\n2024-01-14,0:00,0\n,1:00,12345",
    "column for each site": lines("time,Park,The Arena,count", "{t},1,{n},2"),
    "rows for each site": lines("site,time,pickups,dropoffs", "park,{t},1,1\narena,{t},{n},1"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": f"Zählstelle Süd\n{CLEAN}".encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": pd.DataFrame({"count": VALUES}, HOURS).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_when_counts_are_saved_another_way_then_they_read_the_same(read, form):
    counts = read(FORMS[form])
    assert counts.values.to_dict() == dict(zip(HOURS, VALUES, strict=True))
    assert counts.step == pd.Timedelta(hours=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(",0", ",-3"), r'counts0.csv, row 4: count "-3" is negative. .*blank'),
        ("Title\n\n" + CLEAN.replace(",0", ",lots"), r'row 6: count "lots" is not a number'),
        (CLEAN.replace("1234\n", "1,234\n"), "row 3: has 3 cells.*quotes"),
        (CLEAN.replace("987", '"987'), "row 2: a quote"),
        (CLEAN.replace("01-14 00", "02-30 00"), "row 4: .* is not a date"),
        (CLEAN + "2024-01-14 01:00,7", "row 6: has the same time as row 5"),
        (CLEAN + "2024-01-14 02:20,7", "row 6: .*off the step of 1 hour"),
        (lines("time,in,out", "{t},{n},1"), 'no "count" column.*count_column'),
        ("id,count\na,1\nb,2", 'no "time" column'),
        (lines("station,time,count", "a,{t},1\nb,{t},2"), 'no rows for "arena".*"a", "b".*count_site'),
        (lines("site,time,pickups,dropoffs", "park,{t},1,1"), 'no rows for "arena"'),
        ("time,count\n01/02/2024,1\n02/02/2024,2", "row 2: .*day_first"),
        ("time,count\n13/02/2024,1\n14/02/2024,1\n02/15/2024,2", "row 4: .*one way"),
        ("time,count\n2024-01-01,1.234\n2024-01-02,2.500", "row 2: .*decimal"),
        ("time,count\n2024-01-01,1\n2024-01-08,2", "7 days apart"),
        ("time,count\n2024-01-01 10:00,1\n2024-01-01 10:01,2", "1 minute apart"),
        ("time,count\n2024-01-01 10:00,1\n2024-01-01 10:05,2\n2124-01-01 10:05,2", "row 4: .*slots long"),
        ("time,count\n", "no rows"),
        ("", "is empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        ("time," * 6000, "5,000 columns"),
    ],
    ids=range(21),
)
def test_when_counts_are_bad_then_one_message_names_the_row_and_the_fix(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_when_settings_settle_what_is_unclear_then_they_are_followed(read):
    counts = read("time;count\n01/02/2024;1.234\n02/02/2024;2.500", day_first=True, decimal=",")
    assert counts.values.rename(lambda day: f"{day:%b %d}").to_dict() == {"Feb 01": 1234, "Feb 02": 2500}


def test_when_rows_are_blank_or_absent_then_their_slots_are_not_zero(read):
    counts = read("time,count\n2024-01-01,5\n2024-01-02,\n2024-01-03,n/a\n2024-01-05,0")
    np.testing.assert_array_equal(counts.values, [5, np.nan, np.nan, np.nan, 0])


@pytest.mark.parametrize(
    ("day", "rows", "expected"),
    [
        ("11-03", "0:30=1 1:00=2 1:30=3 1:00=4 1:30=5 2:00=6", [1, 2, 3, 4, 5, 6]),
        ("11-03", "0:30=1 1:00=2 1:00=4 1:30=3 1:30=5 2:00=6", [1, 2, 3, 4, 5, 6]),
        ("11-03", "2:00=6 1:30=5 1:00=4 1:30=3 1:00=2 0:30=1", [1, 2, 3, 4, 5, 6]),
        ("11-03", "0:30=1 1:00=4 1:30=6 2:00=7", [1, 2, 3, 2, 3, 7]),
        ("03-10", "1:00=1 1:30=2 3:00=3 3:30=4", [1, 2, 3, 4]),
        ("03-10", "1:00=1 1:30=2 2:00=9 2:30= 3:00=3 3:30=4", [1, 2, 3, 4]),
    ],
)
def test_when_the_clocks_change_then_every_real_slot_gets_its_count(read, day, rows, expected):
    counts = read("time,count\n" + "\n".join(f"2024-{day} {row.replace('=', ',')}" for row in rows.split()))
    assert counts.values.tolist() == expected


@given(
    zone=st.sampled_from(["America/New_York", "Australia/Melbourne", "America/Santiago", "Asia/Kathmandu"]),
    minutes=st.sampled_from([5, 15, 30, 60, 120, 240, 1440]),
    first=st.sampled_from(["2024-03-08", "2024-04-05", "2024-09-06", "2024-10-04", "2024-11-01"]),
    aware=st.booleans(),
    seed=st.integers(0, 99),
)
def test_when_any_regular_series_is_written_out_then_it_reads_back(zone, minutes, first, aware, seed):
    zone, step, size = ZoneInfo(zone), pd.Timedelta(minutes=minutes), 5 * 1440 // minutes
    written = slots = pd.date_range(first, periods=size, freq=step, tz=zone if minutes <= 60 else None)
    if minutes > 60:
        slots = slots.tz_localize(zone, ambiguous=np.ones(size, bool), nonexistent="shift_forward")
    random = np.random.default_rng(seed)
    values = random.integers(0, 5000, size)
    times = [time.isoformat() if aware else f"{time:%Y-%m-%d %H:%M}" for time in (slots if aware else written)]
    frame = pd.DataFrame({"time": times, "count": values})
    counts = counts_from_frame(frame.sample(frac=1, random_state=seed) if aware else frame, zone)
    assert counts.step == step
    assert counts.values.to_dict() == dict(zip(slots, values, strict=True))
    assert list(counts.slots(slots[0], slots[-1])) == list(slots[:-1])


def test_when_the_step_changes_midway_then_hours_are_not_taken_for_quarters():
    times = pd.date_range("2024-01-01", periods=48, freq="h").append(
        pd.date_range("2024-01-03", periods=200, freq="15min")
    )
    with pytest.raises(InputError, match="row 1: rows from here are 1 hour apart"):
        counts_from_frame(pd.Series(1, times), ZONE)


def test_when_days_are_stamped_at_utc_midnight_then_they_keep_their_dates():
    counts = counts_from_frame(pd.Series([1, 2], pd.date_range("2024-01-01", periods=2, tz="UTC")), ZONE)
    assert counts.values.index[0] == pd.Timestamp("2024-01-01", tz=ZONE)


def test_when_hours_run_from_1_to_24_then_the_first_starts_at_midnight(read):
    counts = read("date,hour,count\n" + "\n".join(f"2024-01-01,{hour},{hour}" for hour in range(1, 25)))
    assert counts.values.index.hour.tolist() == list(range(24))


def test_when_a_report_has_a_column_for_each_hour_then_it_is_unrolled(read):
    counts = read("Date,00:00,06:00,12:00,18:00,Total\n2024-01-01,1,2,3,4,10\n2024-01-02,5,6,7,8,26")
    assert (counts.values.tolist(), counts.step) == (list(range(1, 9)), pd.Timedelta(hours=6))


def test_when_tides_lists_a_stations_stops_then_those_chosen_are_added_up(read):
    header = "service_date,stop_id,time_period_start,time_period_end,total_entries,total_exits"
    content = lines(header, "\n".join(f"2024-01-13,{stop},{{utc}},,{{n}},2" for stop in (101, 102, 103)))
    assert read(content, count_site=[101, 102]).values.tolist() == [2 * value for value in VALUES]
    assert read(content, count_site="103", count_column="total_exits").values.tolist() == [2] * 4


def test_when_a_workbook_has_notes_and_a_sheet_for_each_period_then_all_are_read(read, tmp_path):
    def workbook(values):
        frame = pd.DataFrame({"Date": HOURS.date, "Time": HOURS.time, "Count": values})
        with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
            pd.DataFrame({"About": ["Gate counts"]}).to_excel(book, sheet_name="Notes")
            frame[:2].to_excel(book, sheet_name="13", startrow=2, startcol=1, index=False)
            frame[2:].to_excel(book, sheet_name="14", startrow=2, startcol=1, index=False)
        return (tmp_path / "book.xlsx").read_bytes()

    assert read(workbook([1, 1.234, 3, 4])).values.to_dict() == dict(zip(HOURS, [1, 1.234, 3, 4], strict=True))
    with pytest.raises(InputError, match='row 5 of sheet "14"'):
        read(workbook([1, 2, 3, -4]))


def test_when_a_workbook_has_a_value_in_its_far_corner_then_it_is_refused_unread(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "time", 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="20,000,000 cells"):
        read((tmp_path / "book.xlsx").read_bytes())


def test_when_a_small_parquet_file_unpacks_past_the_limit_then_it_is_refused_unread(read):
    texts = pa.DictionaryArray.from_arrays(np.zeros(20_000, "int32"), ["x" * 30_000])
    pyarrow.parquet.write_table(pa.table({"time": texts}), file := io.BytesIO(), store_schema=False)
    with pytest.raises(InputError, match="500,000,000 bytes"):
        read(file.getvalue())


def test_when_a_file_changes_then_it_is_read_again(tmp_path):
    site = Site(id="arena", name="arena", counts=tmp_path / "counts.csv")
    for last in (1, 22):
        site.counts.write_text(f"time,count\n2024-01-01,1\n2024-01-02,{last}")
        assert read_counts(site, ZONE).values.iloc[-1] == last


@pytest.mark.parametrize(
    ("name", "minutes"), [("barclays", 30), ("terminal5", 30), ("marvel", 60), ("dodgers", 5), ("wrigley", 1440)]
)
def test_when_a_real_site_is_read_then_its_step_and_total_are_kept(real_data, name, minutes):
    settings = load_settings(real_data / "sites" / name / "letout.toml")
    counts = read_counts(settings.sites[name], settings.zone)
    assert counts.step == pd.Timedelta(minutes=minutes)
    assert counts.values.sum() == pytest.approx(pd.read_csv(settings.sites[name].counts)["count"].sum(), abs=15)
