"""What one run leaves for the next: each site's model, and what was last said about it."""

import json
from collections.abc import Mapping
from typing import Any

from letout.store.database import reading, writing
from letout.store.root import Store


def saved_model(store: Store, site: str) -> tuple[str, bytes] | None:
    """What it was fitted on, and the model."""
    with reading(store) as database:
        row = database.execute("SELECT basis, model FROM models WHERE site = ?", (site,)).fetchone()
    return row and (row[0], row[1])


def save_model(store: Store, site: str, basis: str, model: bytes) -> None:
    with writing(store) as database:
        database.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?)", (site, basis, model))


def recall_notes(store: Store, topic: str) -> dict[str, Any]:
    """By site."""
    with reading(store) as database:
        rows = database.execute("SELECT site, note FROM notes WHERE topic = ?", (topic,))
        return {site: json.loads(note) for site, note in rows}


def save_notes(store: Store, topic: str, notes: Mapping[str, Any]) -> None:
    with writing(store) as database:
        rows = [(site, topic, json.dumps(note)) for site, note in notes.items()]
        database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", rows)
