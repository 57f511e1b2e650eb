"""Fetched weather: observations, and every forecast with when it was issued."""

from hashlib import sha256
from pathlib import Path

import pandas as pd
from filelock import FileLock

from letout.core.settings import Site
from letout.store.database import writing
from letout.store.files import replacing
from letout.store.root import Store
from letout.store.sources import Ledger, note_reading


def stored_weather(store: Store, site: Site) -> pd.DataFrame | None:
    path = _path(store, site)
    return pd.read_parquet(path) if path.exists() else None


def record_weather(ledger: Ledger, source: str, site: Site, rows: pd.DataFrame) -> None:
    """A later observation of an hour replaces the earlier one. Forecasts are never replaced by later ones."""
    store = ledger.store
    path = _path(store, site)
    path.parent.mkdir(exist_ok=True)
    rows = rows.assign(**{name: pd.to_datetime(rows[name], utc=True).dt.as_unit("us") for name in ("time", "issued")})
    with FileLock(path.with_suffix(".lock")), replacing(path) as draft:
        table = pd.concat([stored_weather(store, site), rows]).drop_duplicates(["time", "issued"], keep="last")
        table.sort_values(["issued", "time"]).to_parquet(draft, index=False)
    with writing(store) as database:
        note_reading(database, ledger, source)


def _path(store: Store, site: Site) -> Path:
    place = sha256(f"{site.id} {site.latitude} {site.longitude}".encode()).hexdigest()[:16]
    return store.path / "weather" / f"{place}.parquet"
