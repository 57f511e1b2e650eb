"""The simulated city as a user's project: letout.toml and the files that it names."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from letout.core.clock import iso
from letout.core.series import DAY
from letout.simulation.calendars import calendar_path
from letout.simulation.posts import posts_about, timeline_path
from letout.simulation.truth import SiteTruth
from letout.store.files import write_text
from letout.store.tables import write_csv

if TYPE_CHECKING:
    from letout.simulation.city import City

EVENT_COLUMNS = ["start", "title", "description", "venue", "status", "first_seen"]
SERVICE = {
    "vehicle_load": 60,
    "headway_minutes": 15,
    "round_trip_minutes": 40,
    "routes": [
        {"route": "Tram 1", "direction": "northbound", "share": 0.6},
        {"route": "Bus 7", "direction": "eastbound", "share": 0.4},
    ],
}


def write_project(city: "City", folder: Path, url: str | None) -> Path:
    top = {"timezone": city.zone.key, "country": city.history().country}
    lines = ["# A simulated city: its venues, acts and counts are invented.", *_assignments(top)]
    for name, truth in city.truth.items():
        counts = city.history(name).counts.values
        write_csv(folder / name / "counts.csv", counts.reset_index())
        write_csv(folder / name / "events.csv", _listings(truth, city.now, with_coming=url is None))
        site = truth.site.model_dump(include={"name", "unit", "latitude", "longitude"}) | {
            "aliases": [venue.name for venue in truth.venues],
            "accounts": [venue.account for venue in truth.venues],
            "counts": f"{name}/counts.csv",
        }
        site |= _served_sources(truth, url) if url else _saved_sources(truth, city.now, folder)
        lines += ["", f"[sites.{name}]", *_assignments(site)]
        if city.step < DAY:
            lines += ["", f"[sites.{name}.service]", *_assignments(SERVICE)]
    if url is None:
        weather = city.weather.assign(time=city.weather["time"].dt.date).drop(columns=["hours", "snow_depth_cm"])
        write_csv(folder / "weather.csv", weather)
    write_text(folder / "letout.toml", "\n".join(lines) + "\n")
    return folder / "letout.toml"


def _listings(truth: SiteTruth, now: datetime, with_coming: bool) -> pd.DataFrame:
    """Past events as they turned out, and coming ones as their calendars list them."""
    past = [show.as_known(now) for show in truth.shows if show.event.start < now]
    coming = [show.event for show in truth.shows if show.event.start >= now and show.listed and with_coming]
    return pd.DataFrame([[getattr(e, name) for name in EVENT_COLUMNS] for e in past + coming], columns=EVENT_COLUMNS)


def _served_sources(truth: SiteTruth, url: str) -> dict[str, Any]:
    calendars = [{"url": url + calendar_path(venue), "venue": venue.name} for venue in truth.venues]
    return {
        "calendars": [f"{truth.site.id}/events.csv", *calendars],
        "posts": [url + timeline_path(truth.site.id)],
        "weather": "open-meteo",
        "weather_url": url,
    }


def _saved_sources(truth: SiteTruth, now: datetime, folder: Path) -> dict[str, Any]:
    posts = (
        {"id": post.id, "created_at": iso(post.created_at), "author": post.author, "text": post.text}
        for post in posts_about(truth, now)
    )
    name = truth.site.id
    write_text(folder / name / "posts.jsonl", "".join(json.dumps(post) + "\n" for post in posts))
    return {"calendars": [f"{name}/events.csv"], "posts": [f"{name}/posts.jsonl"], "weather": "weather.csv"}


def _assignments(table: dict[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_assignments(value)) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value)
