"""Small projects for the catalogue's and the nightly run's tests."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path

from support import sources

from letout.api.project import load
from letout.simulation.city import simulate_city

NOW = datetime.fromisoformat("2025-06-12T04:00:00-04:00")
COUNTS = "time,count\n" + "".join(f"2025-05-{day:02} {hour:02}:00,5\n" for day in range(1, 29) for hour in range(24))


def venue(folder: Path, **site):
    """A project of one site with flat counts, whose keys are given."""
    (folder / "counts.csv").write_text(COUNTS)
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in site.items())
    (folder / "letout.toml").write_text(f'timezone = "America/New_York"\n[sites.hall]\ncounts = "counts.csv"\n{keys}')
    return load(folder / "letout.toml", folder / "store")


def ical(*shows):
    """Each show is a uid, a title and a local start such as 20250614T200000."""
    entries = (sources.entry(f"DTSTART;TZID=America/New_York:{at}", title=title, uid=uid) for uid, title, at in shows)
    return sources.ical(*entries)


@cache
def small_city(sites=2):
    return simulate_city(1, sites=sites, days=70, step="1h", now=NOW)


def town(folder: Path, sites=2, **nightly):
    """A simulated project in local files. Its text is read here, which spares a command from starting torch."""
    config = small_city(sites).write(folder)
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in ({"days": 3} | nightly).items())
    config.write_text(f"{config.read_text()}\n[nightly]\n{keys}")
    project = load(config, folder / "store")
    for site in project.sites:
        project.history(site, NOW).calendar_at(NOW)
    return project
