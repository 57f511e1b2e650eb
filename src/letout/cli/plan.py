import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from letout.cli.failures import Failures, tell_of_stale_sources
from letout.cli.options import CONFIG, OUT, STORE, AsOf, Config, Days, Sites, StorePath
from letout.core import words
from letout.core.errors import InputError

if TYPE_CHECKING:
    from letout.analysis.service.results import Plan

Many = list[str] | None
Out = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where results are written. Default: out, or out/what_if.")
]
Add = Annotated[Many, Option("--add", metavar="TITLE=TIME", help="What if this event were added.")]
Move = Annotated[Many, Option("--move", metavar="EVENT=TIME", help="What if it moved. EVENT is an id or a title.")]
Cancel = Annotated[Many, Option("--cancel", metavar="EVENT", help="What if it were cancelled.")]
Attendance = Annotated[Many, Option("--attendance", metavar="EVENT=PEOPLE", help="What if this many came.")]


def plan(
    config: Config = CONFIG,
    site: Sites = None,
    out: Out = None,
    store: StorePath = STORE,
    as_of: AsOf = None,
    days: Days = 7,
    add: Add = None,
    move: Move = None,
    cancel: Cancel = None,
    attendance: Attendance = None,
) -> None:
    """Plan extra departures or cabs, for the real calendar or for a what-if."""
    from letout.api import planning
    from letout.api.project import load
    from letout.api.what_if import what_if, write_what_if

    project, failures = load(config, store, site), Failures()
    if add or move or cancel or attendance:
        result = what_if(
            project,
            as_of,
            days,
            add=_pairs("--add", add, "2026-03-10T20:00"),
            move=_pairs("--move", move, "2026-03-10T20:00"),
            cancel=cancel or (),
            attendance={name: _people(text) for name, text in _pairs("--attendance", attendance, "12000").items()},
            on_failure=failures,
        )
        written = write_what_if(result, out or OUT / "what_if")
        for sentence in result.supposed:
            print(f"What if: {words.printable(sentence)}")
        _show(result.plans, result.real_plans)
    else:
        plans = planning.plan(project, as_of, days, failures)
        written = planning.write_plans(plans, out or OUT)
        _show(plans, plans)
    tell_of_stale_sources(project, as_of)
    print(words.wrote(written))
    failures.exit_if_any()


def _pairs(option: str, given: Many, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given or ():
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise InputError(f'{option} "{text}": write it as {option} "Cup final={example}"')
        if name in pairs:
            raise InputError(f'{option} names "{name}" twice: give each event a name of its own')
        pairs[name] = value
    return pairs


def _people(text: str) -> float:
    if not re.fullmatch(r"\d+|\d{1,3}([, _]\d{3})+", text):
        raise InputError(f'--attendance: "{text}" is not a number of people. Write it as 12000')
    return float(re.sub(r"\D", "", text))


def _show(plans: Sequence["Plan"], real_plans: Sequence["Plan"]) -> None:
    from letout.analysis.service.actions import describe_crowd, describe_risks, describe_service

    for found, real in zip(plans, real_plans, strict=True):
        print(f"{found.site.name}: {words.counted(len(found.events), 'event')}")
        before = {part.event.event_id: part for part in real.events if part not in found.events}
        for part in found.events:
            event = part.event
            lines = [describe_service(found, part), *(f"Warning: {risk}" for risk in describe_risks(part))]
            was = before.get(event.event_id)
            if was and was.event != event:
                lines.append(f"Without the change: {describe_crowd(real, was)} {describe_service(real, was)}")
            title = words.printable(event.title)
            print(f"  {words.when(event.start, event.has_time)}  {title}: {describe_crowd(found, part)}")
            for line in filter(None, lines):
                print(f"    {line}")
        for note in found.notes:
            print(f"  Note: {note}")
