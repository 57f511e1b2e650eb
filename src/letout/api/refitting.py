"""Whether a site's saved model will still do."""

from datetime import datetime, timedelta
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from letout.core.clock import service_day
from letout.core.errors import LetoutError
from letout.core.settings import Settings
from letout.core.settings.sources import SourceSettings
from letout.features.known import Known
from letout.forecasting.forecaster import Forecaster

# The last days' counts and listings often settle late. Every forecast reads them afresh anyway.
UNSETTLED = timedelta(days=2)
# Settings that no model depends on. A source matters only through what is read from it.
BESIDE_THE_MODEL = {
    "name",
    "unit",
    "service",
    "counts",
    "trips",
    "conditions",
    "added_events",
    *SourceSettings.model_fields,
}


class Basis(BaseModel, frozen=True):
    """What a model was fitted on."""

    origin: datetime
    counts_end: datetime
    settings: str
    counts: str
    events: str


def basis_of(known: Known, settings: Settings, counts_end: datetime | None = None) -> Basis:
    """With `counts_end`, only the past that a model fitted up to then has seen."""
    values = known.counts.values.dropna()
    counts_end = counts_end or (values.index[-1] + known.counts.step if len(values) else known.origin)
    settled = counts_end - UNSETTLED
    values = values[values.index < settled]
    events = [
        (event.title, event.start.timestamp(), event.end and event.end.timestamp(), event.attendance, event.type)
        for event in known.calendar.events
        if event.start < settled and event.goes_ahead
    ]
    conditions = [
        (c.label, c.start.isoformat(), c.end.isoformat(), c.leave_out) for c in known.conditions if c.start < settled
    ]
    return Basis(
        origin=pd.Timestamp(known.origin).to_pydatetime(),
        counts_end=pd.Timestamp(counts_end).to_pydatetime(),
        settings=_digest(
            version("letout"),
            settings.model_dump_json(exclude={"sites", "nightly"}),
            known.site.model_dump_json(exclude=BESIDE_THE_MODEL),
            known.weather.index[:1].tolist(),
            Path(known.site.weather or "").name,
        ),
        counts=sha256(values.index.as_unit("s").asi8.tobytes() + values.to_numpy(float).tobytes()).hexdigest(),
        events=_digest(sorted(map(repr, events)), conditions),
    )


def usable_model(saved: tuple[str, bytes] | None, known: Known, settings: Settings) -> tuple[bytes | None, str | None]:
    """The saved model, or else the reason to fit another."""
    if saved is None:
        return None, "no model was saved"
    try:
        Forecaster.from_bytes(saved[1])
        reason = _reason_to_refit(Basis.model_validate_json(saved[0]), known, settings)
    except (LetoutError, ValidationError):
        reason = "the saved model is damaged, or from another version"
    return (None, reason) if reason else (saved[1], None)


def _reason_to_refit(saved: Basis, known: Known, settings: Settings) -> str | None:
    if saved.origin > known.origin:
        return "the saved model has seen later days"
    today = basis_of(known, settings)
    if saved.settings != today.settings:
        return "the settings changed"
    # By service day, so that the night's run is the one to refit, and not a rerun that afternoon.
    first, last = (service_day(basis.counts_end.astimezone(known.zone)) for basis in (saved, today))
    if (last - first).days >= settings.nightly.refit_days:
        return f"{(last - first).days} days of new counts have come"
    as_then = basis_of(known, settings, saved.counts_end)
    if saved.counts != as_then.counts:
        return "past counts were revised"
    return "past events were changed" if saved.events != as_then.events else None


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()
