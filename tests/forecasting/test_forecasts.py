import re
import zlib
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from support.histories import assert_sound, forecast_from, with_counts, with_events

from letout.core.errors import InputError, LetoutError
from letout.core.records import Condition
from letout.forecasting.forecaster import Forecaster


def error_against_truth(city, forecast):
    truth = city.truth[forecast.site.id].slots["expected"].reindex(forecast.table.index)
    return (forecast.table["mean"] - truth).abs().mean() / truth.mean()


def largest(forecast):
    return max(forecast.impacts, key=lambda impact: impact.extra.middle)


def test_a_fortnight_follows_the_simulated_truth(city, known, model):
    forecast = model.forecast(known, 14)
    assert_sound(forecast)
    assert len(forecast.table) == 14 * 48
    assert error_against_truth(city, forecast) < 0.2
    truth = city.truth[known.site.id].events.loc[[impact.event.event_id for impact in forecast.impacts]]
    assert np.corrcoef(truth["extra"], [impact.extra.middle for impact in forecast.impacts])[0, 1] > 0.8
    missed = [abs(impact.letout[1] - then) for impact, then in zip(forecast.impacts, truth["letout"], strict=True)]
    assert np.median(missed) < timedelta(minutes=30)


def test_the_quantiles_are_those_of_the_paths(known, model):
    forecast = model.forecast(known, 2)
    found = np.quantile(forecast.paths, [0.1, 0.5, 0.9], axis=0).T
    np.testing.assert_allclose(found, forecast.table[["q10", "q50", "q90"]], rtol=0.05, atol=0.5)


def test_a_longer_forecast_begins_like_a_shorter_one(known, model):
    longer, shorter = model.forecast(known, 9).table.iloc[:96], model.forecast(known, 2).table
    np.testing.assert_allclose(longer, shorter, rtol=0.02, atol=1)


def test_a_cancelled_event_brings_no_crowd(known, model):
    before = model.forecast(known)
    impact = largest(before)
    cancelled = with_events(known, lambda e: replace(e, status="cancelled") if e == impact.event else e)
    after = model.forecast(cancelled)
    assert impact.event.event_id not in [other.event.event_id for other in after.impacts]
    assert before.table["events"].sum() - after.table["events"].sum() == pytest.approx(impact.extra.middle, rel=0.25)


def test_an_unconfirmed_event_enters_that_share_of_the_paths(known, model):
    event = largest(model.forecast(known)).event
    doubted = model.forecast(with_events(known, lambda e: replace(e, probability=0.4) if e == event else e))
    paths = next(impact.paths for impact in doubted.impacts if impact.event.event_id == event.event_id)
    assert (paths.sum(axis=1) > 0).mean() == pytest.approx(0.4, abs=0.02)


def test_events_with_only_a_date_are_placed_in_the_evening(known, model):
    def undated(event):
        midnight = event.start.replace(hour=0, minute=0)
        return replace(event, start=midnight, has_time=False, end=None) if event.start > known.origin else event

    forecast = model.forecast(with_events(known, undated))
    assert_sound(forecast)
    assert forecast.table["events"].idxmax().hour not in range(3, 17)
    assert any("no start time" in note for note in forecast.notes)


def test_it_works_without_weather_or_events(known):
    forecast = forecast_from(replace(with_events(known, lambda _: None), weather=known.weather.iloc[:0]))
    assert_sound(forecast)
    assert not forecast.impacts and not forecast.table[["weather", "events"]].any().any()


def test_with_no_past_listing_events_are_sized_from_spikes(city, known):
    forecast = forecast_from(with_events(known, lambda event: event if event.start > known.origin else None))
    truth = city.truth[known.site.id].slots.loc[forecast.table.index].sum()
    assert any("inferred" in note for note in forecast.notes)
    assert forecast.table["habitual"].sum() == pytest.approx(truth["habitual"], rel=0.1)
    assert forecast.table["events"].sum() == pytest.approx(truth["events"], rel=0.4)


def test_old_counts_widen_the_band(city, known, model):
    def width(forecast):
        return (forecast.table["q90"] - forecast.table["q10"]).mean()

    late = model.forecast(city.history().known_at(city.now, timedelta(days=40)), 3)
    assert width(late) > width(model.forecast(known, 3))
    assert "40 days" in late.notes[0]


@pytest.mark.parametrize("stuck_at", [0, 17, np.nan])
def test_a_dead_counter_is_not_learned_as_demand(known, model, stuck_at):
    values = known.counts.values.copy()
    values.iloc[-6 * 48 :] = stuck_at
    usual, found = (model.forecast(k).table["habitual"].sum() for k in (known, with_counts(known, values)))
    assert found == pytest.approx(usual, rel=0.1)


def test_a_lockdown_is_followed_within_weeks(known, model):
    values = known.counts.values.copy()
    values.iloc[-21 * 48 :] = (values.iloc[-21 * 48 :] * 0.3).round()
    usual, found = (model.forecast(k).table["habitual"].sum() for k in (known, with_counts(known, values)))
    assert 0.25 < found / usual < 0.45


def test_days_left_out_change_nothing_by_their_counts(known, model):
    first, last = known.origin - timedelta(days=5), known.origin - timedelta(days=2)
    strike = replace(known, conditions=(Condition("strike", first, last, leave_out=True),))
    values = known.counts.values
    tripled = with_counts(strike, values.where((values.index < first) | (values.index >= last), values * 3))
    pd.testing.assert_frame_equal(model.forecast(strike).table, model.forecast(tripled).table)


def test_a_new_venue_borrows_from_its_neighbour(city, known):
    young = with_counts(known, known.counts.values.iloc[-28 * 48 :])
    young = with_events(young, lambda event: event if event.start > known.origin - timedelta(days=7) else None)
    helped = forecast_from(replace(young, others=lambda: [city.history(city.sites[1]).known_at(city.now)]))
    assert error_against_truth(city, helped) < 0.35
    assert not helped.table.equals(forecast_from(young).table)


def test_an_event_in_progress_is_kept(city, known, model):
    event = largest(model.forecast(known)).event
    history = with_counts(city.history(), city.truth[known.site.id].slots["count"])
    forecast = model.forecast(history.known_at(event.start + timedelta(hours=1)), 1)
    assert_sound(forecast)
    assert event.event_id in [impact.event.event_id for impact in forecast.impacts]


def test_a_saved_model_forecasts_the_same(known, model):
    pd.testing.assert_frame_equal(
        Forecaster.from_bytes(model.to_bytes()).forecast(known).table, model.forecast(known).table
    )


@pytest.mark.parametrize("data", [b"", zlib.compress(b'{"version": 0}'), zlib.compress(b"[]")])
def test_a_damaged_model_is_refused(data):
    with pytest.raises(LetoutError, match="saved model"):
        Forecaster.from_bytes(data)


def test_too_little_history_says_how_much_is_needed(known):
    with pytest.raises(InputError, match=r"only 5 days .* needs 14"):
        forecast_from(with_counts(known, known.counts.values.iloc[-5 * 48 :]))


@pytest.mark.parametrize("scale", [1, 0.37])
def test_a_station_that_shuts_at_night_infers_only_real_events(city, known, scale):
    values = known.counts.values
    shut = with_counts(known, scale * values.mask(values.index.hour.isin(range(2, 7)), 0))
    forecast = forecast_from(with_events(shut, lambda event: event if event.start > known.origin else None))
    held = (city.truth[known.site.id].events["start"] < known.origin).sum()
    assert int(re.search(r"(\d+) event nights", forecast.notes[0])[1]) <= held
    assert forecast.table["q90"].between_time("02:30", "06:00").max() < 0.1 * forecast.table["mean"].mean()


def test_an_event_at_the_end_keeps_its_whole_crowd(city, known, model):
    whole = largest(model.forecast(known))
    history = with_counts(city.history(), city.truth[known.site.id].slots["count"])
    day_before = history.known_at(whole.event.start - timedelta(hours=23))
    cut, uncut = (
        next(impact for impact in model.forecast(day_before, days).impacts if impact.event == whole.event)
        for days in (1, 2)
    )
    assert cut.extra.middle == pytest.approx(uncut.extra.middle, rel=0.02)


def test_a_matinee_is_not_given_the_let_out_of_unlisted_evenings(known, model):
    concert = largest(model.forecast(known)).event
    matinee = replace(concert, start=concert.start.replace(hour=14), end=None)
    (impact,) = forecast_from(with_events(known, lambda event: matinee if event == concert else None)).impacts
    assert impact.letout[1] - matinee.start < timedelta(hours=4.5)
