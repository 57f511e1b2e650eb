"""CPU time to read counts in each form, against pandas reading the clean file into a zone-aware series."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.settings import Site
from letout.readers.counts import read_counts

ZONE = ZoneInfo("America/New_York")


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def with_pandas(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, parse_dates=["time"], index_col="time")
    return table.tz_localize(ZONE, ambiguous="NaT", nonexistent="NaT")


def read_sites(path: Path, names: list[str]) -> None:
    for name in names:
        read_counts(Site(id=name, name=name, counts=path), ZONE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=130_000)
    parser.add_argument("--sites", type=int, default=100, help="columns of the wide file")
    options = parser.parse_args()
    slots = pd.date_range("2009-01-01", periods=options.rows, freq="30min")
    random = np.random.default_rng(0)
    clean = pd.DataFrame({"time": slots, "count": random.poisson(900, options.rows)})
    sites = [f"site{number}" for number in range(options.sites)]
    wide = pd.DataFrame(random.poisson(900, (options.rows, options.sites)), slots.rename("time"), sites)
    forms = {
        "clean": clean.to_csv(index=False),
        "with offsets": clean.assign(time=slots.tz_localize("UTC").tz_convert(ZONE)).to_csv(index=False),
        "12-hour clock": clean.to_csv(index=False, date_format="%m/%d/%Y %I:%M %p"),
        "title and semicolons": "Gate counts\n" + clean.to_csv(index=False, sep=";", date_format="%d.%m.%Y %H:%M"),
        f"{options.sites} sites, each": wide.to_csv(),
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{number}.csv") for number, name in enumerate(forms)}
        for name, path in paths.items():
            path.write_text(forms[name])
        read_sites(Path(__file__).parents[1] / "data" / "counts.csv", ["warm-up"])
        peer = seconds(partial(with_pandas, paths["clean"]))
        print(f"{'pandas, clean':24}{peer:7.3f} s")
        for name, path in paths.items():
            names = sites if "sites" in name else sites[:1]
            spent = seconds(partial(read_sites, path, names)) / len(names)
            print(f"{name:24}{spent:7.3f} s  {peer / spent:5.1f}x as fast")


if __name__ == "__main__":
    main()
