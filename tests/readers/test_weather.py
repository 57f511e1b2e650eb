import json
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from letout.core.errors import InputError
from letout.core.series import WEATHER_COLUMNS, WEATHER_MEASURES
from letout.readers.weather import read_weather

ZONE = ZoneInfo("America/New_York")


def measures(row):
    return row[list(WEATHER_MEASURES)].dropna().to_dict()


@pytest.mark.parametrize(
    "text",
    [
        "time,temp_max_c,precipitation_mm\n2024-01-15,10,25.4",
        "Date;Max Temp (°C);Rain (mm);Rain (%)\n15.01.2024;10,0;25,4;80",
        "date,High (degrees F),Rain (inches/day)\n2024-01-15,50,1",
        "date,tmax (0.1 °C),Rain (in mm)\n2024-01-15,100,25.4",
        "Station,Date,Tmax,Rain\nHeathrow,2024-01-15,10,25.4",
        "STATION,DATE,PRCP,TMAX\n,,-,-\nUSW00000001,2024-01-15,1.00,50\nUSW00000002,2024-01-15,0.99,50\n,2024-01-15,1.01,",
        "date,tmax_f,precip_in\n2024-01-15,50,1",
        "date,high,rainfall\n,°F,in\n2024-01-15,50,1",
        "date,high,rainfall\n2024-01-15,50 °F,2.54cm",
        "latitude,longitude\n40.7,-74\n\ntime,temperature_2m_max (°C),precipitation_sum (mm)\n2024-01-15,10,25.4",
        "time,temp_max_c,precipitation_mm,snowfall_cm\n2024-01-15,10,25.4,-9999\n2024-01-15,10,25.4,",
        "STATION,DATE,PRCP,TMAX\nUSW00000001,2024-01-15,0.99,50\nUSW00000002,2024-01-15,1.01,50",
        "STATION,DATE,PRCP,TMAX\nUSW00000001,2024-01-15,25.4,10.6\nUSW00000002,2024-01-15,25.4,9.4",
        'STATION,DATE,PRCP,TMAX,TMIN,TMIN_ATTRIBUTES\nUSW00000001,2024-01-15,  254,  100,  500,",I,W"',
        "ID,DATE,ELEMENT,DATA_VALUE\nX,20240115,PRCP,254\nX,20240115,TMAX,100\nX,20240115,WT01,1",
        "STATION,DATE,TEMP,MAX,PRCP,SNDP,FRSHTT\nX,2024-01-15,9999.9,50.0,1.00,999.9,010000",
        "STATION,DATE,REPORT_TYPE,DailyMaximumDryBulbTemperature,DailyPrecipitation\nX,2024-01-15T23:59:00,SOD,50,1.00",
    ],
)
def test_when_a_day_comes_in_other_names_and_units_then_it_reads_the_same(text):
    table = read_weather(text.encode(), ZONE)
    assert tuple(table) == WEATHER_COLUMNS
    assert (table["time"].tolist(), table["hours"].tolist()) == ([pd.Timestamp("2024-01-15", tz=ZONE)], [24])
    assert measures(table.iloc[0]) == pytest.approx({"temp_max_c": 10, "precipitation_mm": 25.4})


def test_when_hourly_rows_repeat_an_hour_then_both_passes_are_kept():
    rows = "\n".join(f"2024-11-03 0{hour}:00,T" for hour in (0, 1, 1, 2))
    table = read_weather(f"time,precipitation_mm\n{rows}".encode(), ZONE)
    assert table["time"].dt.tz_convert("UTC").dt.hour.tolist() == [4, 5, 6, 7]
    assert (set(table["hours"]), set(table["precipitation_mm"])) == ({1}, {0})


@pytest.mark.parametrize(
    "text",
    [
        "Date,Hour ending,temp\n2024-01-15,8,1\n2024-01-15,9,2",
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n40.7,-74,32.0,0,GMT,GMT\n\n"
        "time,temperature_2m (°C)\n2024-01-15T12:00,1\n2024-01-15T13:00,2",
    ],
)
def test_when_hours_are_named_by_their_end_or_in_gmt_then_they_become_local_starts(text):
    assert read_weather(text.encode(), ZONE)["time"].dt.hour.tolist() == [7, 8]


def test_when_a_file_is_meteostats_then_its_unstated_units_are_known():
    day = read_weather(b"date,snow,wspd,wpgt\n2024-01-15,100,36,50", ZONE).iloc[0]
    assert measures(day) == pytest.approx({"snow_depth_cm": 10, "wind_speed_ms": 10})


def test_when_rows_say_when_they_were_issued_then_forecasts_stay_apart_from_observations():
    table = read_weather(b"time,issued,temp_c\n2024-01-15,,1\n2024-01-15,2024-01-14 03:00,5", ZONE)
    assert dict(zip(table["issued"].isna(), table["temp_c"], strict=True)) == {True: 1, False: 5}


def test_when_an_lcd_day_has_no_summary_then_its_routine_reports_stand_in():
    rows = [f"2024-01-15T{hour:02}:52:00,FM-15,{32 + hour},0.01" for hour in range(24)]
    header = "DATE,REPORT_TYPE,HourlyDryBulbTemperature,HourlyPrecipitation"
    day = read_weather("\n".join([header, *rows, "2024-01-15T09:20:00,FM-16,40,0.01"]).encode(), ZONE).iloc[0]
    assert (day["temp_min_c"], day["precipitation_mm"]) == pytest.approx((0, 0.24 * 25.4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,temp\n2024-07-01,85", "row 2: .*Fahrenheit"),
        ('{"latitude": 40.7, "hourly": {"time": []}}', "is JSON.*CSV"),
        ("time,humidity\n2024-07-01,85", "no weather column.*temp_c"),
    ],
)
def test_when_weather_is_bad_then_the_message_names_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        read_weather(text.encode(), ZONE)


@pytest.mark.parametrize(
    ("name", "day", "expected"),
    [
        (
            "gsod_2015_72429793812.csv",
            "2015-01-03",
            {"temp_max_c": 16.1, "precipitation_mm": 10.7, "wind_speed_ms": 1.8},
        ),
        ("ghcnd_central_park_cdo.csv", "2016-01-23", {"temp_min_c": -4.4, "snowfall_cm": 69.3, "wind_speed_ms": 7}),
        ("central_park_weather_long.csv", "2020-01-04", {"temp_max_c": 10.6, "precipitation_mm": 6.9}),
        ("LCD_atlanta_2020.csv", "2020-01-02", {"temp_max_c": 10, "precipitation_mm": 23.4, "wind_speed_ms": 3}),
        ("LCD_USW00014939_2020.csv", "2023-01-19", {"temp_min_c": -3.2, "snow_depth_cm": 3, "wind_speed_ms": 6.1}),
    ],
)
def test_when_a_real_noaa_file_is_read_then_its_values_are_in_our_units(real_data, name, day, expected):
    table = read_weather(real_data / "weather" / name, ZONE).set_index("time")
    assert table.loc[day, list(expected)].to_dict() == pytest.approx(expected, abs=0.06)
    assert table.index.is_unique
    assert not (table[["precipitation_mm", "snow_depth_cm", "wind_speed_ms"]] > 200).any(axis=None)


def test_when_a_file_is_a_saved_open_meteo_reply_then_its_hours_are_read():
    hours = {"time": [f"2024-01-15T{hour:02}:00" for hour in range(24)], "temperature_2m": [50] * 24}
    reply = {"utc_offset_seconds": -18000, "hourly_units": {"temperature_2m": "°F"}, "hourly": hours}
    table = read_weather(json.dumps(reply).encode(), ZONE)
    assert table["time"].dt.hour.tolist() == list(range(24))
    assert table["issued"].isna().all()
    assert measures(table.iloc[0]) == {"temp_c": 10}


@pytest.mark.parametrize("data", [b'{"daily": {}}', b'[{"time": "2024-01-15"}]', b'{"hourly": '])
def test_when_a_file_is_other_json_then_the_message_says_so(data):
    with pytest.raises(InputError, match="is JSON, but not a reply of Open-Meteo"):
        read_weather(data, ZONE)
