from contextlib import suppress
from enum import StrEnum
from typing import Annotated

from typer import Option

from letout.cli import options


class System(StrEnum):
    cron = "cron"
    systemd = "systemd"


def schedule(
    config: options.Config = options.CONFIG,
    site: options.Sites = None,
    out: options.Out = options.OUT,
    store: options.StorePath = options.STORE,
    at: Annotated[
        list[str] | None,
        Option("--at", metavar="HH:MM", help="A local time to run at. May be repeated. Default: nightly.at, or 04:00."),
    ] = None,
    cron: Annotated[str | None, Option("--cron", metavar="FIELDS", help="A cron schedule, in place of --at.")] = None,
    port: Annotated[int, Option("--port", min=0, max=65535, help="The loopback port of Prefect's UI.")] = 4200,
    show: Annotated[System | None, Option("--show", help="Print what cron or systemd needs, and stop.")] = None,
) -> None:
    """Run the nightly flow every night, on your Prefect server or on one that this starts."""
    from letout.api.timetable import Timetable

    timetable = Timetable.of(config, store, out, site, at, cron)
    if show:
        print(timetable.crontab() if show == System.cron else timetable.systemd_units())
        return
    from letout.flows.launch import serve_flow
    from letout.flows.server import Server

    def announce(server: Server) -> None:
        print(f"Running {timetable.describe()}. Leave this running; Ctrl-C stops it.")
        login = f" (its login is in {server.login})" if server.login else ""
        print(f"Runs are shown at {server.ui}{login}", flush=True)

    with suppress(KeyboardInterrupt):
        serve_flow(timetable, port, announce)
