from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.trips import project_of

from letout.analysis.infill.collective import fill
from letout.analysis.infill.layout import ZoneLayout
from letout.analysis.infill.scoring import scores
from letout.analysis.infill.talk import Talk, talk_of
from letout.api.infill import infill
from letout.core.errors import InputError
from letout.simulation.zones import simulate_zones

HIDDEN = ("3", "6", "11", "16")


@pytest.fixture(scope="module")
def town():
    return simulate_zones(seed=0, side=4, days=21)


@pytest.fixture
def run(tmp_path, town):
    def infilled(town=town, unmeasured=(), **options):
        town.write(tmp_path, unmeasured)
        files = {"zone_file": tmp_path / "zones.geojson", "store": tmp_path / "store"}
        return infill(None, tmp_path / "counts.csv", timezone="America/New_York", **files, **options)

    return infilled


def wide(result):
    return result.table.pivot(index="time", columns="zone", values="count")


def test_when_zones_have_no_counts_then_only_they_are_inferred(run, town):
    result = run(unmeasured=HIDDEN)
    assert set(result.table.query("inferred")["zone"]) == set(HIDDEN)
    measured = town.counts.columns.difference(HIDDEN)
    assert np.array_equal(wide(result)[measured], town.counts[measured])
    assert (result.table["count"] >= 0).all()


def test_when_zones_are_hidden_then_their_counts_inform_nothing(run):
    hidden = run(hide=HIDDEN)
    assert hidden.table.equals(run(unmeasured=HIDDEN).table)
    assert hidden.scores["method"].tolist() == ["infill", "neighbours' mean", "own-history autoregression"]


def test_when_posts_speak_of_crowds_then_their_text_helps_more_than_their_number(town):
    hidden, layout = np.tile(town.counts.columns.isin(HIDDEN), (len(town.counts), 1)), ZoneLayout.of(town.zones.shapes)
    talks = (
        talk_of(town.posts, town.counts, lambda texts: pd.Series(texts).str.get_dummies(" ").to_numpy()),
        talk_of(town.posts, town.counts, lambda texts: np.ones((len(texts), 1))),
        Talk.silent(*town.counts.shape),
    )
    text, number, silent = (
        scores(town.counts, hidden, fill(town.counts.mask(hidden), layout, talk), layout)["rmse"][0] for talk in talks
    )
    assert text < number < silent


def test_when_it_is_asked_as_of_a_moment_then_later_counts_change_nothing(run, town):
    options = {"unmeasured": HIDDEN, "as_of": "2025-01-20 12:00", "ahead": 2}
    result, later = run(**options), town.counts.copy()
    later.loc["2025-01-20 12:00":] *= 10
    assert result.table.equals(run(replace(town, counts=later), **options).table)
    assert str(wide(result).index[-1]) == "2025-01-20 12:30:00-05:00"
    assert result.table.groupby("time")["inferred"].all().sum() == 2


def test_when_every_count_is_zero_then_so_are_the_estimates(run, town):
    assert (run(replace(town, counts=town.counts * 0), unmeasured=HIDDEN).table["count"] == 0).all()


def test_when_sites_stand_for_zones_then_one_without_counts_is_inferred(tmp_path, town):
    sites = {}
    for zone, (longitude, latitude) in zip(town.zones.ids[:4], town.zones.centres, strict=False):
        town.counts[zone].rename("count").to_csv(tmp_path / f"{zone}.csv")
        sites[f"s{zone}"] = f"longitude = {longitude}\nlatitude = {latitude}\n" + f'counts = "{zone}.csv"' * (
            zone != "2"
        )
    result = infill(project_of(tmp_path, **sites))
    assert set(result.table.query("inferred")["zone"]) == {"s2"}
    assert np.corrcoef(wide(result)["s2"], town.counts["2"])[0, 1] > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hide": ["99"]}, 'cannot hide "99"'),
        ({"hide": range(2, 17)}, "at least 2 measured zones"),
        ({"first_day": "2030-01-01"}, "at least 2 measured zones"),
        ({"last_day": "2020-01-01"}, "at least 2 measured zones"),
        ({"as_of": "2020-01-01"}, "at least 2 measured zones"),
        ({"ahead": -1}, "ahead"),
    ],
)
def test_when_it_cannot_be_done_then_the_error_says_why(run, options, message):
    with pytest.raises(InputError, match=message):
        run(**options)


def test_when_a_quarter_of_manhattan_is_hidden_then_infill_beats_the_neighbours_mean(real_data):
    counts, polygons = (
        real_data / "zones" / name for name in ("manhattan_pickups_2019_2020.parquet", "taxi_zones.zip")
    )
    options = {
        "zone_file": polygons,
        "timezone": "America/New_York",
        "first_day": "2019-03-01",
        "last_day": "2019-03-28",
    }
    zones = np.setdiff1d(pd.read_parquet(counts, columns=["zone"])["zone"].unique(), [104, 105])  # they have no polygon
    result = infill(None, counts, hide=zones[::4].tolist(), **options)
    errors = result.scores.set_index("method")["rmse"]
    assert errors["infill"] < errors["neighbours' mean"]
