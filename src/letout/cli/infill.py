from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letout.cli.options import CONFIG, OUT, STORE, AsOf, Out, Sites, StorePath
from letout.cli.trip_options import Crs, DayFirst, OptionalConfig, Timezone, ZonePolygons
from letout.core.words import counted, number, wrote


def infill(
    counts: Annotated[
        Path | None, Argument(metavar="COUNTS", help="A table of time, zone and count. Default: from the settings.")
    ] = None,
    config: OptionalConfig = None,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    zone_file: ZonePolygons = None,
    crs: Crs = None,
    posts: Annotated[Path | None, Option(metavar="FILE", help="Posts, each with a zone or coordinates.")] = None,
    hide: Annotated[
        str, Option(metavar="IDS", help="Measured zones to hide and then score, such as 4,12,186.", show_default=False)
    ] = "",
    first_day: Annotated[str | None, Option("--from", metavar="DAY", help="The first day to use.")] = None,
    last_day: Annotated[str | None, Option("--to", metavar="DAY", help="The last day to use, included.")] = None,
    as_of: AsOf = None,
    ahead: Annotated[int, Option(metavar="N", help="Also predict this many slots after the last.")] = 0,
    timezone: Timezone = None,
    day_first: DayFirst = None,
) -> None:
    """Estimate zones that have no counts from their neighbours and posts."""
    from letout.api import infill as api
    from letout.api.project import load
    from letout.store.tables import write_csv

    result = api.infill(
        load(config or CONFIG, store, site) if config or site or CONFIG.exists() or not counts else None,
        counts,
        zone_file=zone_file,
        crs=crs,
        posts=posts,
        hide=hide.replace(",", " ").split(),
        first_day=first_day,
        last_day=last_day,
        as_of=as_of,
        ahead=ahead,
        timezone=timezone,
        day_first=day_first,
        store=store,
    )
    write_csv(out / "infill.csv", result.table)
    inferred = result.table.groupby("zone")["inferred"]
    wholly = inferred.all()
    print(
        f"{counted(wholly.sum(), 'zone')} inferred from {(~wholly).sum():,} measured and "
        f"{counted(result.posts, 'post')}; {counted(inferred.sum()[~wholly].sum(), 'blank slot')} of those filled in"
    )
    for zones, reason in ((result.too_far, "too far from any measured one"), (result.unplaced, "no polygon")):
        if zones:
            named = ", ".join(zones[:8]) + (", ..." if len(zones) > 8 else "")
            print(f"  left out {counted(len(zones), 'zone')}: {reason} ({named})")
    if result.scores is not None:
        write_csv(out / "infill_scores.csv", result.scores)
        for row in result.scores.itertuples():
            print(f"  RMSE on the hidden zones, {row.method}: {number(row.rmse, 2)}")
    print(wrote([out / "infill.csv"]))
