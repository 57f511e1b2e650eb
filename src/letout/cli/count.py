from pathlib import Path
from typing import Annotated

from typer import Option

from letout.cli.options import CONFIG, OUT, STORE, Config, Out, Sites, StorePath
from letout.cli.trip_options import Columns, DayFirst, Trips, ZonePolygons, column_names
from letout.core.words import counted, wrote

NOUNS = {"pickup": "pickup", "dropoff": "drop-off", "both": "trip"}


def count(
    trips: Trips = None,
    config: Config = CONFIG,
    site: Sites = None,
    out: Out = OUT,
    store: StorePath = STORE,
    slot_minutes: Annotated[int | None, Option(metavar="N", help="The length of a slot. Default: 30.")] = None,
    column: Columns = None,
    zone_file: ZonePolygons = None,
    day_first: DayFirst = None,
) -> None:
    """Turn raw trip files into pickups and drop-offs per site."""
    from letout.api import counting
    from letout.api.project import load
    from letout.store.tables import write_csv

    result = counting.count(
        load(config, store, site),
        trips or (),
        slot_minutes=slot_minutes,
        columns=column_names(column),
        zone_file=zone_file,
        day_first=day_first,
    )
    write_csv(out / "counts.csv", result.table.astype({"pickups": "Int64", "dropoffs": "Int64"}))
    write_csv(out / "dropped.csv", result.dropped)
    unchanged = int((~result.files["read"]).sum())
    print(
        f"{counted(result.files['trips'].sum(), 'trip')} in {counted(len(result.files), 'file')}"
        + (f" ({unchanged:,} unchanged since last counted)" if unchanged else "")
    )
    for (end, reason), rows in result.dropped.groupby(["end", "reason"], sort=False):
        where = Path(rows["file"].iloc[0]).name if len(rows) == 1 else counted(len(rows), "file")
        print(f"  dropped {counted(rows['trips'].sum(), NOUNS[end])}: {reason} ({where})")
    for name, rows in result.table.groupby("site", sort=False):
        recorded = [end for end in ("pickup", "dropoff") if rows[f"{end}s"].notna().any()]
        totals = {end: int(rows[f"{end}s"].sum()) for end in recorded}
        hint = "" if any(totals.values()) else ". No trip touches this site: check its place against the files'"
        print(f"{name}: {', '.join(counted(total, NOUNS[end]) for end, total in totals.items())}{hint}")
    print(wrote([out / "counts.csv", out / "dropped.csv"]))
