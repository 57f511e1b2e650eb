"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

CONFIG, OUT, STORE = Path("letout.toml"), Path("out"), Path(".letout")

Config = Annotated[Path, Option("--config", "-c", metavar="FILE", help="The settings file.")]
Sites = Annotated[list[str] | None, Option("--site", metavar="NAME", help="Only this site. May be repeated.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Where results are written.")]
StorePath = Annotated[Path, Option("--store", metavar="DIR", help="Where the catalogue, caches and models are kept.")]
AsOf = Annotated[
    str | None, Option("--as-of", metavar="TIME", help="Hide all that was learned after this time. Default: now.")
]
Days = Annotated[int, Option("--days", min=1, max=14, help="Days ahead.")]
CountsDelay = Annotated[float, Option(metavar="DAYS", min=0, max=3650, help="Counts arrive this late.")]
FirstDay = Annotated[str, Option("--from", metavar="DAY", help="The first day, such as 2016-01-12.")]
LastDay = Annotated[str, Option("--to", metavar="DAY", help="The last day, included.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
