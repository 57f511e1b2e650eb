"""Forecasts with known sample paths, so that plans and pages can be tested apart from the model."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from scipy.special import ndtr

from letout.core.records import Event
from letout.core.settings import Site
from letout.forecasting.results import Forecast, Impact, PastEvent, Range

ZONE = ZoneInfo("America/New_York")


def at(text, zone=ZONE):
    return datetime.fromisoformat(text).replace(tzinfo=zone)


def show(title="Night Ferries", start="2025-06-12T20:00", size=1000, hours=3, arriving=0, zone=ZONE, **fields):
    """An event, the size of its let-out, the hours until then, and the size of its arrival."""
    event = Event(title, at(start, zone), **{"event_id": title.lower().replace(" ", "-")} | fields)
    return event, size, hours, arriving


def forecast_of(
    *shows, service=None, origin="2025-06-12T04:00", days=1, step="30min", ordinary=40, spread=1, paths=300, **options
):
    """`ordinary` is demand an hour. A `spread` of 0 makes every path the same."""
    zone, random = options.pop("zone", ZONE), np.random.default_rng(options.pop("seed", 0))
    site = Site.model_validate({"id": "quay", "name": "Quay", "unit": "riders", "service": service} | options)
    start, step = pd.Timestamp(at(origin, zone)), pd.Timedelta(step)
    daily = step == pd.Timedelta(days=1)
    edges = pd.date_range(start.floor(step), periods=int(pd.Timedelta(days=days) / step) + 1, freq=step, name="time")
    hours = np.array([edge.timestamp() for edge in edges]) / 3600
    habitual = ordinary * np.diff(hours)
    total = habitual * random.lognormal(0, 0.1 * spread, (paths, len(habitual)))
    crowds = [_crowd(*each, edges, hours, spread, paths, random) for each in shows]
    for _, slots, crowd, _ in crowds:
        total[:, slots] += crowd
    impacts = tuple(
        Impact(
            event,
            slots,
            crowd,
            _range(crowd.sum(axis=1)),
            _range(total[:, slots].max(axis=1)),
            None if daily else letout,
            (PastEvent(f"Before {event.title}", event.start - timedelta(30), True, crowd.sum(axis=1).mean()),),
        )
        for event, slots, crowd, letout in crowds
    )
    mean, (low, middle, high) = total.mean(axis=0), np.quantile(total, [0.1, 0.5, 0.9], axis=0)
    columns = {"mean": mean, "q10": low, "q50": middle, "q90": high, "habitual": habitual, "weather": 0.0}
    table = pd.DataFrame(columns | {"events": (mean - habitual).clip(0)}, edges[:-1])
    return Forecast(site, start, step, table, total, impacts, start)


def _crowd(event, size, lasts, arriving, edges, hours, spread, paths, random):
    begins = event.start.timestamp() / 3600
    first, last = np.searchsorted(hours, [begins - 2, begins + lasts + 3], side="right")
    slots = slice(max(first - 1, 0), min(last, len(hours) - 1))
    own = hours[slots.start : slots.stop + 1]
    ends = begins + lasts + random.normal(0, 0.3 * spread, (paths, 1))
    come = size * ndtr((own - ends) / 0.25) + arriving * ndtr((own - begins + 0.6) / 0.3)
    crowd = np.diff(come, axis=1) * random.lognormal(0, 0.2 * spread, (paths, 1))
    letout = tuple(datetime.fromtimestamp(round(end * 3600), edges.tz) for end in np.quantile(ends, [0.1, 0.5, 0.9]))
    return event, slots, crowd, letout


def _range(values):
    return Range(*map(float, np.quantile(values, [0.1, 0.5, 0.9])))
