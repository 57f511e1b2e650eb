from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from letout.cli.options import CONFIG, OUT, STORE, Out, Sites, StorePath
from letout.cli.trip_options import (
    Columns,
    Crs,
    DayFirst,
    OptionalConfig,
    Timezone,
    Trips,
    ZonePolygons,
    column_names,
)
from letout.core.words import counted


def patterns(
    trips: Trips = None,
    config: OptionalConfig = None,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    districts: Annotated[
        Path | None, Option(metavar="FILE", help="Polygons that name places: GeoJSON or a shapefile.")
    ] = None,
    name_property: Annotated[
        str | None, Option(metavar="NAME", help="The polygons' property that holds their names.")
    ] = None,
    zone_file: ZonePolygons = None,
    crs: Crs = None,
    weather: Annotated[Path | None, Option(metavar="FILE", help="A weather table. Default: the sites'.")] = None,
    timezone: Timezone = None,
    column: Columns = None,
    day_first: DayFirst = None,
    method: Annotated[
        Literal["random_swap", "kmeans", "hdbscan"], Option(help="Whose clusters are mapped. All are compared.")
    ] = "random_swap",
    min_support: Annotated[float, Option(metavar="SHARE", help="The least share of trips in a flow.")] = 0.002,
) -> None:
    """Map the clusters, flows and weekly rhythm of trips."""
    from letout.api import patterns as api
    from letout.api.project import load

    found = api.patterns(
        load(config or CONFIG, store, site) if config or site or CONFIG.exists() else None,
        trips or (),
        districts=districts,
        name_property=name_property,
        zone_file=zone_file,
        crs=crs,
        weather=weather,
        timezone=timezone,
        columns=column_names(column),
        day_first=day_first,
        method=method,
        min_support=min_support,
    )
    page, *others = api.write_patterns(found, out)
    hours = len(found.clusters[["weekday", "hour"]].dropna().drop_duplicates())
    print(
        f"{counted(found.rhythm['trips'].sum(), 'trip')}: clusters for {counted(hours, 'hour')} of the week, "
        f"and {counted(len(found.flows), 'frequent flow')}"
    )
    for note in found.notes:
        print(f"  {note}")
    print(f"Wrote {page}, and beside it {', '.join(path.name for path in others)}")
