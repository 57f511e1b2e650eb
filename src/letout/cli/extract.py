import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letout.cli.options import CONFIG, OUT, STORE, Config, Json, Out, Sites, StorePath


def extract(
    file: Annotated[
        Path, Argument(metavar="FILE", help="JSON Lines: posts (id, created_at, text) or listings (id, title).")
    ],
    timezone: Annotated[
        str | None, Option("--timezone", metavar="ZONE", help="Such as America/New_York. Default: the settings'.")
    ] = None,
    as_json: Json = False,
    config: Config = CONFIG,
    sites: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
) -> None:
    """Read events out of posts, or type listings. Settings are optional."""
    from letout.api import extraction
    from letout.api.project import load
    from letout.core.words import counted, printable

    project = load(config, store, sites) if sites or config != CONFIG or config.exists() else None
    records = extraction.extract(file, timezone, project)
    if as_json:
        sys.stdout.writelines(f"{json.dumps(record)}\n" for record in records)
        return
    events = [record for record in records if record["is_event"]]
    for event in events:
        what = " at ".join(filter(None, (event["title"] or "Unnamed", event["venue"])))
        status = "" if event["status"] == "scheduled" else f" ({event['status'].replace('_', ' ')})"
        start = (event["start"] or "")[:16].replace("T", " ")
        print(f"{printable(str(event['id'])):>8}  {start:16}  {event['type']:10}  {printable(what)}{status}")
    print(f"{counted(len(events), 'event')} in {counted(len(records), 'record')}. --json gives every field of each.")
