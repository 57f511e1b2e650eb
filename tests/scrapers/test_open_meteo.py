import json
from datetime import date, timedelta

import pandas as pd
import pytest
from support.pages import NOW, ZONE
from support.server import Answer, serving
from support.sources import KEY, client

from letout.core.errors import SourceError
from letout.core.settings import Site
from letout.readers.open_meteo import read_hours
from letout.scrapers.weather import fetch_weather


def reply(first, last):
    """Hours in GMT, at 50 °F, with as many mm of rain as the hour's number."""
    hours = pd.date_range(first, f"{last} 23:00", freq="h")
    return {
        "hourly_units": {"temperature_2m": "°F", "precipitation": "mm", "snow_depth": "m", "wind_speed_10m": "km/h"},
        "hourly": {
            "time": list(hours.strftime("%Y-%m-%dT%H:%M")),
            "temperature_2m": [50] * len(hours),
            "precipitation": hours.hour.tolist(),
            "snow_depth": [0.25] * len(hours),
            "wind_speed_10m": [36] * len(hours),
        },
    }


ROUTES = {
    "/v1/forecast": reply("2026-04-24", "2026-05-16"),
    "/v1/archive": lambda request: reply(request.query["start_date"], request.query["end_date"]),
}


def fetch(server, now=NOW, since=None):
    site = Site(id="hall", name="Hall", latitude=40.68, longitude=-73.97, weather_url=server.url())
    return fetch_weather(site, ZONE, now, client(), since)


def test_when_a_reply_is_read_then_units_are_ours_and_a_sum_belongs_to_the_hour_before():
    row = read_hours(reply("2026-05-01", "2026-05-01")).set_index("time").loc["2026-05-01 05:00"]
    assert row[["temp_c", "precipitation_mm", "snow_depth_cm", "wind_speed_ms"]].tolist() == pytest.approx(
        [10, 6, 25, 10]
    )


def test_when_history_and_forecast_are_joined_then_no_hour_is_missing_and_only_forecasts_are_issued(monkeypatch):
    monkeypatch.setenv("OPEN_METEO_API_KEY", KEY)
    with serving(ROUTES) as server:
        table = fetch(server, since=date(2026, 3, 1))
    assert table["time"].tolist() == pd.date_range("2026-02-28", "2026-05-15 23:00", freq="h", tz=ZONE).tolist()
    assert table[["temp_c", "precipitation_mm"]].notna().all(axis=None)
    assert table["issued"].isna().equals(table["time"] < NOW.replace(hour=0))
    assert set(table["issued"].dropna()) == {NOW}
    assert not any("apikey" in request.query for request in server.requests)


def test_when_a_run_is_as_of_an_earlier_day_then_the_forecast_is_not_backdated():
    with serving(ROUTES) as server:
        assert fetch(server, NOW - timedelta(days=30))["issued"].min() >= pd.Timestamp("2026-05-01", tz="UTC")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer({"error": True, "reason": "Latitude must be in range"}, 400), "Latitude must be in range"),
        ({"hourly": {"time": []}, "hourly_units": {}}, "is empty"),
        (reply("2026-05-01", "2026-05-01") | {"hourly_units": {"temperature_2m": "K"}}, "known units"),
    ],
)
def test_when_open_meteo_fails_then_the_message_gives_the_cause(answer, cause):
    with serving({"/v1/forecast": answer}) as server, pytest.raises(SourceError, match=f"^Open-Meteo: .*{cause}"):
        fetch(server)


@pytest.mark.parametrize(
    ("name", "hours", "first", "degrees"),
    [
        ("archive_a", 24, "2022-12-29 09:00Z", 25.2),
        ("archive_b", 24, "2022-12-29 03:00Z", 18.7),
        ("forecast", 168, "2023-10-25 03:00Z", 23.1),
    ],
)
def test_when_a_recorded_reply_is_read_then_its_hours_are_in_utc(real_data, name, hours, first, degrees):
    table = read_hours(json.loads((real_data / f"api/open_meteo_{name}.json").read_bytes()))
    assert (len(table), table["time"][0], table["temp_c"][0]) == (hours, pd.Timestamp(first), degrees)
    assert table["precipitation_mm"].isna().all()
