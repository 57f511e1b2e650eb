import json
from importlib.metadata import version

import pandas as pd
import pytest
from support.manual import EXAMPLE

import letout as api

ORIGIN = "2025-06-10T04:00"


def example(name):
    return pd.read_csv(EXAMPLE / f"{name}.csv")


def forecast_of(counts, events, weather):
    project = api.from_frames(counts, events, weather, timezone="America/New_York", country="US")
    return api.forecast(project, ORIGIN)


def test_nothing_after_the_origin_reaches_the_forecast():
    counts, events, weather = example("counts"), example("events"), example("weather")
    events["first_seen"] = "2025-01-01T00:00"
    before = forecast_of(counts, events, weather)

    counts.loc[counts["time"].str.replace(" ", "T") >= ORIGIN, "count"] *= 7
    weather.loc[weather["time"] >= ORIGIN[:10], ["precipitation_mm", "temp_max_c"]] += 20
    learned_later = {"start": ["2025-06-02T20:00", "2025-06-11T20:00"], "title": "Surprise Gala"}
    events = pd.concat([events, pd.DataFrame(learned_later).assign(first_seen="2025-06-10T04:01")])
    after = forecast_of(counts, events, weather)

    for table in (api.forecast_table, api.impact_table):
        pd.testing.assert_frame_equal(table(before), table(after), check_exact=True)


def test_the_command_writes_what_python_returns(letout, tmp_path):
    done = letout("forecast", "-c", EXAMPLE / "letout.toml", "--as-of", ORIGIN, "--days", 2)
    assert done.returncode == 0, done.stderr
    written = pd.read_csv(tmp_path / "out/forecast.csv")
    found = api.forecast_table(api.forecast(api.load(EXAMPLE / "letout.toml", tmp_path / "s"), ORIGIN, 2))
    assert list(written) == ["site", "time", "mean", "q10", "q50", "q90", "habitual", "weather", "events"]
    assert written["time"][0] == "2025-06-10T04:00:00-04:00"
    assert written["q50"].tolist() == pytest.approx(found["q50"].tolist(), abs=0.01)
    assert list(pd.read_csv(tmp_path / "out/impacts.csv"))[:4] == ["site", "event_id", "title", "start"]


def test_a_backtest_night_is_that_nights_forecast(letout, tmp_path):
    config = EXAMPLE / "letout.toml"
    done = letout("backtest", "-c", config, "--from", "2025-06-09", "--to", "2025-06-10")
    assert done.returncode == 0, done.stderr
    rows = pd.read_csv(tmp_path / "out/predictions.csv")
    assert list(rows) == ["site", "origin", "time", "actual", "mean", "q10", "q50", "q90"]
    night = api.forecast(api.load(config, tmp_path / "s"), "2025-06-09T04:00", 1)[0].table
    assert rows["q90"][: len(night)].tolist() == pytest.approx(night["q90"].tolist(), abs=0.01)
    scores = json.loads((tmp_path / "out/scores.json").read_text())["mockingham"]
    assert scores["all"]["mae"] == pytest.approx((rows["actual"] - rows["q50"]).abs().mean(), abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forecast", "--as-of", "soon"], "is not a time"),
        (["forecast", "--site", "nowhere"], "choose from mockingham"),
        (["forecast", "--as-of", "2025-04-05"], "a forecast needs 14"),
        (["backtest", "--from", "2025-06-10", "--to", "2025-06-01"], "swap them"),
        (["backtest", "--from", "2025-06-10", "--to", "2025-08-01"], "the counts end"),
    ],
)
def test_bad_input_gets_one_message(letout, arguments, cause):
    done = letout(*arguments, "-c", EXAMPLE / "letout.toml")
    assert done.returncode == 2
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(api, name)) for name in api.__all__)


@pytest.mark.parametrize(
    ("site", "first", "last", "best_peer"),
    [("terminal5", "2016-01-12", "2016-06-29", 15.39), ("barclays", "2016-01-12", "2016-06-29", 12.58)],
)
def test_real_event_nights_beat_the_best_peer(real_data, tmp_path, site, first, last, best_peer):
    scores = api.backtest(api.load(real_data / "sites" / site / "letout.toml", tmp_path), first, last).scores[site]
    assert scores["events"]["mae"] < best_peer
    assert 0.75 <= scores["all"]["coverage80"] <= 0.85


def of_frames(**settings):
    return api.from_frames(example("counts"), example("events"), timezone="America/New_York", **settings)


def test_a_what_if_can_cancel_an_event_from_a_frame():
    project = of_frames()
    first, *others = api.impact_table(api.forecast(project, ORIGIN))["event_id"]
    assert api.impact_table(api.what_if(project, ORIGIN, cancel=[first]).forecasts)["event_id"].tolist() == others


def test_conditions_given_with_frames_are_causes(tmp_path):
    (tmp_path / "closed.csv").write_text("start,label\n2025-06-03,Strike\n")
    counts = example("counts")
    counts.loc[counts["time"].str.startswith("2025-06-03"), "count"] //= 5
    project = api.from_frames(counts, timezone="America/New_York", conditions=tmp_path / "closed.csv")
    assert "Strike" in api.cause_table(api.explain(project, "2025-06-03", "2025-06-03"))["label"].tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.check(of_frames()),
        lambda: api.events(of_frames()),
        lambda: api.run(of_frames()),
        lambda: of_frames(overrides="overrides.csv"),
        lambda: of_frames(weather="weather.csv"),
    ],
)
def test_what_frames_cannot_do_is_refused_with_the_way_to_do_it(call):
    with pytest.raises(api.InputError, match=r"in a letout\.toml"):
        call()


def test_the_command_tells_its_version(letout):
    assert letout("--version").stdout == f"letout {version('letout')}\n"
