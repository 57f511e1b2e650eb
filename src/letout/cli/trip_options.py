"""Options of the commands that read trips and zones."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

Trips = Annotated[
    list[Path] | None,
    Argument(metavar="TRIPS...", help="CSV, gzip or Parquet files, or folders. Default: the sites' own `trips`."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=HEADER", help="Name a column, as in pickup_time=Began. May be repeated."),
]
DayFirst = Annotated[bool | None, Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")]
ZonePolygons = Annotated[
    Path | None, Option("--zone-file", metavar="FILE", help="The zones' polygons: GeoJSON or a shapefile.")
]
Crs = Annotated[
    str | None, Option("--crs", metavar="CRS", help="The polygons' coordinate system, if their file does not state it.")
]
Timezone = Annotated[str | None, Option("--timezone", metavar="ZONE", help="The local time zone, without settings.")]
OptionalConfig = Annotated[
    Path | None, Option("--config", "-c", metavar="FILE", help="The settings file. Default: letout.toml, if it exists.")
]


def column_names(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise BadParameter(f'write "{pair}" as ROLE=HEADER, such as pickup_time=Began', param_hint="--column")
    return dict(pair.split("=", 1) for pair in pairs or ())
