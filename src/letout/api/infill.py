"""Estimates for zones, or sites, that have no counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from letout.analysis.infill.collective import fill
from letout.analysis.infill.inputs import ZoneInputs, from_sites, from_tables
from letout.analysis.infill.layout import ZoneLayout
from letout.analysis.infill.scoring import scores
from letout.analysis.infill.talk import Talk, talk_of
from letout.api.project import Project
from letout.core.clock import local_time, zone_named
from letout.core.errors import InputError
from letout.core.settings.places import InfillSettings, ZoneFile
from letout.core.settings.text import TextSettings
from letout.nlp.embeddings import Encoder
from letout.readers.polygons import zone_key
from letout.store.root import Store

LEAST_ZONES, LEAST_SLOTS = 2, 14
MOST_AHEAD = 48
# In units of the usual distance between measured zones.
FARTHEST = 4


@dataclass(frozen=True, eq=False)
class Infill:
    table: pd.DataFrame  # zone, time, count, inferred
    scores: pd.DataFrame | None  # method, rmse, mae: on the zones that were hidden
    too_far: tuple[str, ...]  # zones left out, as no measured one is near
    unplaced: tuple[str, ...]  # zones left out, as they have no polygon
    posts: int  # how many fell in these zones and slots


def infill(
    project: Project | None,
    counts: str | Path | None = None,
    *,
    zone_file: str | Path | None = None,
    crs: str | None = None,
    posts: str | Path | None = None,
    hide: Sequence[str | int] = (),
    first_day: str | date | None = None,
    last_day: str | date | None = None,
    as_of: str | datetime | None = None,
    ahead: int = 0,
    timezone: str | None = None,
    day_first: bool | None = None,
    store: str | Path = ".letout",
) -> Infill:
    """Fill in a table of counts by zone, or without one the project's sites. `ahead` adds slots after the last.

    The zones in `hide` are treated as unmeasured, and then scored. `store` serves when there is no project.
    """
    if not (timezone or project):
        raise InputError("without a letout.toml, name the local time zone, as in --timezone America/New_York")
    if not 0 <= ahead <= MOST_AHEAD:
        raise InputError(f"ahead must be from 0 to {MOST_AHEAD} slots")
    zone = project.settings.zone if project and not timezone else zone_named(timezone or "")
    now, given = local_time(as_of, zone), project.settings.infill if project else InfillSettings()
    polygons = ZoneFile(path=Path(zone_file), crs=crs) if zone_file else given.zone_file
    if table := counts or given.counts:
        if polygons is None:
            raise InputError("infill needs the zones' polygons: name them with --zone-file, or as infill.zone_file")
        inputs = from_tables(Path(table), polygons, Path(posts) if posts else given.posts, zone, day_first)
    elif project:
        inputs = from_sites(project.settings, project.sites, project.store, now)
    else:
        raise InputError("name a table of counts by zone, as in `letout infill counts.csv --zone-file zones.geojson`")
    first, last = (local_time(day, zone) if day else None for day in (first_day, last_day))
    truth = inputs.table(first, last, now, ahead)
    hidden = _hidden(truth, hide)
    near = _near_measured(truth.loc[:, ~hidden].reindex(columns=truth.columns), inputs, hidden)
    too_far, truth, hidden = tuple(truth.columns[~near]), truth.loc[:, near], np.tile(hidden[near], (len(truth), 1))
    known, layout = truth.mask(hidden), ZoneLayout.of(inputs.shapes[near])
    talk = Talk.silent(*known.shape)
    if inputs.posts is not None:
        text, kept = (project.settings.text, project.store) if project else (TextSettings(), Store.open(Path(store)))
        talk = talk_of(inputs.posts[inputs.posts["time"] <= now], known, Encoder(text.encoder, kept.path / "cache"))
    filled = fill(known, layout, talk)
    inferred = known.isna().to_numpy().T.ravel()
    values = filled.to_numpy().T.ravel()
    rows = {
        "zone": np.repeat(known.columns, len(known)),
        "time": known.index[np.tile(np.arange(len(known)), known.shape[1])],
        "count": np.where(inferred, values.round(2), values),
        "inferred": inferred,
    }
    checked = scores(truth, hidden, filled, layout) if hide else None
    return Infill(pd.DataFrame(rows), checked, too_far, tuple(inputs.unplaced), int(talk.volume.sum()))


def _hidden(truth: pd.DataFrame, hide: Sequence[str | int]) -> np.ndarray:
    keys, measured = truth.columns.map(zone_key), truth.notna().any().to_numpy()
    for name in hide:
        if zone_key(name) not in keys[measured]:
            raise InputError(f'cannot hide "{name}": no zone of that id has both counts and a polygon')
    return np.asarray(keys.isin([zone_key(name) for name in hide]))


def _near_measured(known: pd.DataFrame, inputs: ZoneInputs, hidden: np.ndarray) -> np.ndarray:
    measured = known.notna().any().to_numpy()
    slots = known.notna().any(axis=1).sum()
    if measured.sum() < LEAST_ZONES or slots < LEAST_SLOTS:
        raise InputError(
            f"infill learns from at least {LEAST_ZONES} measured zones or sites over {LEAST_SLOTS} slots, and has "
            f"{measured.sum()} over {slots}. Name a table of counts by zone, or a longer period"
        )
    distances = ZoneLayout.of(inputs.shapes).spacings(measured).min(axis=1)
    return (distances <= FARTHEST) | hidden | known.columns.isin(inputs.asked)
