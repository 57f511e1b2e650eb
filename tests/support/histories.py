"""Changing one thing about what a model is given."""

from dataclasses import replace

import numpy as np

from letout.features.known import Calendar
from letout.forecasting.forecaster import Forecaster


def forecast_from(known, days=7):
    model = Forecaster()
    model.fit(known)
    return model.forecast(known, days)


def with_counts(subject, values):
    return replace(subject, counts=replace(subject.counts, values=values))


def with_events(known, change):
    """`change` gives each event's new form, or None to drop it."""
    changed = [(change(event), row) for row, event in enumerate(known.calendar.events)]
    kept = sorted(((event, row) for event, row in changed if event), key=lambda pair: pair[0].start)
    rows = np.array([row for _, row in kept], int)
    return replace(known, calendar=Calendar(tuple(event for event, _ in kept), known.calendar.vectors[rows]))


def assert_sound(forecast):
    table = forecast.table
    assert np.isfinite(table.to_numpy()).all()
    assert (table["q10"] <= table["q50"]).all() and (table["q50"] <= table["q90"]).all()
    assert (table.drop(columns="weather") >= -1e-9).all().all() and (forecast.paths >= 0).all()
    np.testing.assert_allclose(table[["habitual", "weather", "events"]].sum(axis=1), table["mean"], atol=1e-6)
    for impact in forecast.impacts:
        assert 0 <= impact.extra.low <= impact.extra.middle <= impact.extra.high
        assert 0 <= impact.peak.low <= impact.peak.middle <= impact.peak.high
        assert impact.letout is None or list(impact.letout) == sorted(impact.letout)
