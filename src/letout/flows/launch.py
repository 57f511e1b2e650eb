"""Starting the flow, once or on a schedule, with no server to set up."""

import asyncio
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from letout.api.nightly import Night
from letout.api.project import load
from letout.api.timetable import Timetable
from letout.core.clock import local_time
from letout.core.errors import InputError
from letout.flows.server import Server, prefect_server
from letout.store.root import Store


def run_flow(
    config: Path, store: Path, out: Path, sites: Sequence[str] | None = None, as_of: str | None = None
) -> Night:
    project = load(config, store, sites)
    # A mistyped time is told at once, before any server starts.
    local_time(as_of, project.settings.zone)
    with prefect_server(project.store):
        from letout.flows.nightly import nightly

        night: Night = nightly(**_parameters(config, store, out, sites), as_of=as_of)
    return night


def serve_flow(timetable: Timetable, port: int, on_ready: Callable[[Server], None]) -> None:
    """Run the flow at each of the timetable's times, until this process is stopped."""
    with prefect_server(Store.open(timetable.store), port) as server:
        from prefect.deployments.runner import EntrypointType
        from prefect.runner import Runner
        from prefect.schedules import Cron

        from letout.flows.nightly import nightly

        try:
            schedules = [Cron(fields, timezone=timetable.timezone) for fields in timetable.crons]
        except ValueError:
            raise InputError(f'"{timetable.cron}" is no cron schedule: write five fields, as in "0 4 * * *"') from None
        parameters = _parameters(timetable.config, timetable.store, timetable.out, timetable.sites)
        # Two projects on one server must not take each other's runs.
        name = f"{timetable.config.stem}-{sha256(repr(parameters).encode()).hexdigest()[:6]}"
        runner = Runner(name, limit=1)
        runner.add_flow(
            nightly, name, schedules=schedules, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH
        )
        on_ready(server)
        asyncio.run(runner.start())


def _parameters(config: Path, store: Path, out: Path, sites: Sequence[str] | None) -> dict[str, Any]:
    paths = {"config": config, "store": store, "out": out}
    return {name: str(path.resolve()) for name, path in paths.items()} | {"sites": list(sites) if sites else None}
