from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.histories import with_counts

from letout.forecasting.backtest import replay
from letout.forecasting.scores import score
from letout.research.covariates import NO_EVENT, Nearby
from letout.research.entries import ENTRIES, _load
from letout.research.peers.naive import SeasonalNaive
from letout.research.published.classical import Arima
from letout.research.published.poisson_ensemble import PoissonEnsemble
from letout.research.published.predictability import Lzw, Markov, accuracy, fano_limit, lempel_ziv_entropy
from letout.research.splits import Split
from letout.simulation.city import simulate_city
from letout.simulation.listings import word_vectors

SLOT_MODELS = [e for e in ENTRIES if not e.daily_totals and e.name not in ("letout", "chronos-2")]


@pytest.fixture(scope="module")
def history():
    """It has an outage, and the clocks go back on 2 November."""
    history = simulate_city(sites=1, days=70, step="3h", now="2025-11-06T04:00").history()
    values = history.counts.values.copy()
    values["2025-10-20":"2025-10-22"] = np.nan
    return with_counts(history, values)


@pytest.mark.parametrize("entry", SLOT_MODELS, ids=lambda entry: entry.name)
def test_when_counts_are_late_and_gappy_then_a_method_still_beats_the_overall_median(entry, history):
    if not entry.installed:
        pytest.skip(f"{entry.needs} is not installed")
    rows = replay(history, _load(entry.target)(), date(2025, 11, 1), date(2025, 11, 4), counts_delay=timedelta(2))
    assert ((rows["q10"] >= 0) & (rows["q10"] <= rows["q50"]) & (rows["q50"] <= rows["q90"])).all()
    assert score(rows, [])["all"]["mae"] < (rows["actual"] - history.counts.values.median()).abs().mean()


def test_when_chronos_is_installed_then_it_forecasts_the_daily_rhythm(history):
    pytest.importorskip("chronos")
    from letout.research.peers.chronos import ChronosPeer

    rows = replay(history, ChronosPeer(), date(2025, 11, 3), date(2025, 11, 3))
    assert rows["actual"].corr(rows["q50"]) > 0.7


def test_when_the_clocks_have_changed_then_last_week_means_the_same_wall_clock_time():
    history = simulate_city(sites=1, days=40, now="2025-11-06T04:00").history()
    rows = replay(history, SeasonalNaive(), date(2025, 11, 3), date(2025, 11, 3))
    assert rows["q50"].tolist() == history.counts.values["2025-10-27 04:00":"2025-10-28 03:30"].tolist()


def test_when_departures_are_autoregressive_then_arima_leaves_white_residuals(history):
    known, model = history.known_at(pd.Timestamp("2025-11-05", tz=history.zone)), Arima()
    noise = np.random.default_rng(0).normal(0, 5, len(known.counts.values))
    wander = pd.Series(noise).ewm(alpha=0.3, adjust=False).mean().to_numpy() / 0.3
    model.fit(with_counts(known, pd.Series(200 + wander, known.counts.values.index)))
    assert model.details()["order"] != "(0, 0, 0)"
    assert abs(model.details()["residual_autocorrelation"]) < 0.1


def test_when_one_more_count_arrives_then_the_ensemble_responds_without_a_refit(history):
    known, model = history.known_at(pd.Timestamp("2025-11-04 12:00", tz=history.zone)), PoissonEnsemble()
    model.fit(known)
    slots, surged = known.counts.slots(known.origin, known.origin + timedelta(hours=3)), known.counts.values.copy()
    surged.iloc[-1] *= 5
    assert model.point(with_counts(known, surged), slots) != pytest.approx(model.point(known, slots))


def test_when_an_event_is_cancelled_then_the_peers_do_not_see_it():
    city = simulate_city(sites=1, days=30)
    known = city.history().known_at(city.now)
    nearby = Nearby.of(known, pd.DatetimeIndex(["2025-06-13 19:00", "2025-06-13 23:30", "2025-06-14 22:00"]))
    titles = nearby.pick(np.array([event.title for event in known.calendar.events], object), NO_EVENT)
    assert "Llamas" in titles[1] and "Accordion" not in str(titles[2])
    assert nearby.hours[:2].tolist() == [-1, 3.5]


@pytest.mark.parametrize("name", ["DenseNetwork", "LstmNetwork"])
def test_when_crowds_follow_from_text_then_a_network_beats_the_lags_regression(name):
    from letout.research.published import daily_lags, text_networks

    history = simulate_city(sites=1, days=260, step="1D").history()
    split = Split(date(2024, 9, 25), date(2025, 4, 1), date(2025, 5, 12), date(2025, 6, 10))
    network, lags = (
        score(replay(history, model, split.first_day, split.last_day), [])["all"]["mae"]
        for model in (getattr(text_networks, name)(split, word_vectors), daily_lags.LagsRegression(split))
    )
    assert network < 0.8 * lags


@given(st.lists(st.integers(0, 3), min_size=2, max_size=40))
def test_when_entropy_is_estimated_then_it_matches_the_plain_definition(levels):
    text = "".join(map(str, levels))
    lengths = [
        next((n for n in range(1, len(text) - i + 1) if text[i : i + n] not in text[:i]), len(text) - i + 1)
        for i in range(len(text))
    ]
    assert lempel_ziv_entropy(levels) == pytest.approx(np.log2(len(text)) / np.mean(lengths))


@pytest.mark.parametrize("predictor", [Markov, Lzw])
def test_when_a_series_repeats_then_it_is_predictable_and_noise_is_not(predictor):
    cycle, noise = [0, 1, 2, 3] * 250, np.random.default_rng(0).integers(0, 4, 1000).tolist()
    assert accuracy(predictor(), cycle) > 0.9 and fano_limit(lempel_ziv_entropy(cycle), 4) > 0.98
    assert accuracy(predictor(), noise) < 0.3 and fano_limit(lempel_ziv_entropy(noise), 4) < 0.6
