import json
from dataclasses import replace
from datetime import date, datetime

import pandas as pd
import pytest

from letout.analysis.explain.explainer import explain_site
from letout.api.explaining import explain
from letout.api.frames import from_frames
from letout.api.project import load
from letout.readers.weather import read_weather


@pytest.fixture(scope="module")
def terminal5(real_data, tmp_path_factory):
    project = load(real_data / "sites/terminal5/letout.toml", tmp_path_factory.mktemp("store"))
    return project.history(project.sites[0], datetime.now(project.settings.zone))


def hotspots(history, first, last):
    return explain_site(history.known_at(datetime.now(history.zone)), first, last).hotspots


def share(found, *kinds):
    named = sum(cause.amount for hotspot in found for cause in hotspot.causes if cause.kind in kinds)
    return named / sum(hotspot.excess for hotspot in found)


def test_the_midnight_surge_with_no_listing_is_unexplained(terminal5):
    surge = hotspots(terminal5, date(2016, 5, 18), date(2016, 5, 19))[0]
    assert surge.start < pd.Timestamp("2016-05-19", tz=terminal5.zone) < surge.end
    assert share([surge], "unexplained") > 0.9


def test_the_march_fair_is_not_put_on_that_weeks_concerts(terminal5):
    surges = [one for one in hotspots(terminal5, date(2016, 3, 2), date(2016, 3, 6)) if one.excess > 0]
    assert share(surges, "recurring", "unexplained") > 0.8
    assert share(surges, "recurring") > 0.5


def test_the_blizzard_is_a_slump_put_on_weather(terminal5, real_data):
    weather = read_weather(real_data / "weather/ghcnd_central_park_cdo.csv", terminal5.zone, None)
    slump = hotspots(replace(terminal5, weather=weather), date(2016, 1, 23), date(2016, 1, 23))[0]
    assert slump.excess < -500
    assert share([slump], "weather") > 0.7


@pytest.mark.parametrize("country", [None, "US"])
def test_each_known_anomaly_is_among_the_ten_largest_surges_or_slumps(real_data, country):
    counts = pd.read_csv(real_data / "anomalies/nyc_taxi.csv")
    (found,) = explain(from_frames(counts, timezone="America/New_York", country=country), "2014-07-01", "2015-01-31")
    largest = [one for sign in (1, -1) for one in [one for one in found.hotspots if sign * one.excess > 0][:10]]
    for window in json.loads((real_data / "anomalies/windows.json").read_text()):
        start, end = (pd.Timestamp(moment, tz="America/New_York") for moment in window)
        assert any(one.start < end and start < one.end for one in largest), window
