from typing import Annotated

from typer import Option

from letout.cli.options import CONFIG, Config


def init(
    config: Config = CONFIG,
    timezone: Annotated[str, Option(metavar="ZONE", help="The sites' IANA time zone.")] = "America/New_York",
) -> None:
    """Write a commented letout.toml, unless there is one."""
    from letout.api import starter

    print(f"Wrote {starter.init(config, timezone)}. Set your time zone and files in it, then run `letout check`.")
