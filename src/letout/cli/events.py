import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from letout.cli import options
from letout.cli.failures import complain, exit_if_problems

if TYPE_CHECKING:
    from letout.api.catalogue import CatalogueEntry
    from letout.nlp.discovery import Kind

FILE_NAMES = {"ical": "events.ics", "icalendar": "events.ics", "ics": "events.ics", "jsonld": "events.jsonld"}


def events(
    config: options.Config = options.CONFIG,
    site: options.Sites = None,
    out: options.Out = options.OUT,
    store: options.StorePath = options.STORE,
    as_of: options.AsOf = None,
    first_day: Annotated[str | None, Option("--from", metavar="DAY", help="Only events from this day on.")] = None,
    last_day: Annotated[str | None, Option("--to", metavar="DAY", help="Only events up to this day.")] = None,
    export: Annotated[
        list[str] | None,
        Option("--export", metavar="FORMAT", help="Write to --out: ical, jsonld, or a name ending in .ics or .jsonld."),
    ] = None,
    discover_types: Annotated[
        bool, Option("--discover-types", help="Cluster the events' text, and list the kinds found.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the catalogue, with each event's sources and changes."""
    from letout.api import catalogue
    from letout.api.project import load
    from letout.core.words import counted, printable

    project = load(config, store, site)
    found = catalogue.events(project, as_of, first_day, last_day)
    for name in export or ():
        path = Path(out, FILE_NAMES.get(name.lower().replace("-", ""), name))
        written = catalogue.export_events(project, found.entries, path, as_of)
        print(f"Wrote {counted(len(found.entries), 'event')} to {written}", file=sys.stderr if as_json else sys.stdout)
    if discover_types:
        kinds = catalogue.event_kinds(project, as_of)
        for kind in kinds:
            print(json.dumps(asdict(kind)) if as_json else printable(_kind_line(kind)))
        if not kinds:
            complain("the catalogue has too few different events to cluster")
    elif as_json:
        for entry in found.entries:
            print(json.dumps(catalogue.entry_record(entry)))
    elif not export:
        for entry in found.entries:
            print("\n    ".join(map(printable, _lines(entry))))
        print(counted(len(found.entries), "event"))
    exit_if_problems(found.problems)


def _lines(entry: "CatalogueEntry") -> list[str]:
    from letout.core.words import percent, when

    event = entry.event
    marks = [event.type or "other", *([event.status.replace("_", " ")] if event.status != "scheduled" else [])]
    marks += [f"unconfirmed, {percent(event.probability)}"] if event.probability < 1 else []
    seen = f"; first seen {when(event.first_seen, year=True)}" if event.first_seen else ""
    lines = [
        f"{when(event.start, event.has_time, year=True)}: {event.title} [{', '.join(marks)}]",
        f"{event.event_id} at {entry.site}, from {', '.join(event.sources)}{seen}",
    ]
    if len(entry.listings) > 1:
        lines += [f'listed as "{one.title}" ({one.event_id}) in {one.sources[0]}' for one in entry.listings]
    for change in entry.changes:
        dated = f"{when(change.seen, year=True)}, " if change.seen else ""
        lines.append(f"{change.field}: {change.before or 'none'} -> {change.after or 'none'} ({dated}{change.source})")
    return lines


def _kind_line(kind: "Kind") -> str:
    from letout.core.words import counted, percent

    fit = "no type fits well" if kind.is_new else f"{kind.type}, {percent(kind.share)}"
    return f"{', '.join(kind.words)}: {counted(kind.size, 'event')} ({fit}), such as {'; '.join(kind.examples)}"
