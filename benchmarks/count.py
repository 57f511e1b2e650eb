"""`letout count` against pandas and a bare DuckDB query, on simulated trips and 50 sites.

python benchmarks/count.py --trips 20000000
python benchmarks/count.py --trips 100000000 --memory
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RADIUS_M = 300
METRES_A_DEGREE = 111_195.08
# Longitude and latitude, spread over the busy middle of the simulated town.
SITES = [(-74.005 + 0.02 * (at % 5), 40.695 + 0.01 * (at // 5)) for at in range(50)]


def with_pandas(path):
    import numpy as np
    import pandas as pd

    times = ["tpep_pickup_datetime", "tpep_dropoff_datetime"]
    places = [f"{end}_{axis}" for end in ("pickup", "dropoff") for axis in ("longitude", "latitude")]
    trips = pd.read_csv(path, usecols=times + places, parse_dates=times, date_format="ISO8601")
    counts = {}
    for end in ("pickup", "dropoff"):
        slots = trips[f"tpep_{end}_datetime"].dt.floor("30min")
        for site, (longitude, latitude) in enumerate(SITES):
            east = (trips[f"{end}_longitude"] - longitude) * np.cos(np.radians(latitude))
            north = trips[f"{end}_latitude"] - latitude
            counts[site, end] = slots[east**2 + north**2 <= (RADIUS_M / METRES_A_DEGREE) ** 2].value_counts()
    pd.concat(counts).to_csv("pandas.csv")


def with_duckdb(path):
    """One scan and no checks. Of a join with the sites and this chain of tests, the chain is the faster."""
    from math import cos, radians

    import duckdb

    tests = " ".join(
        f"WHEN abs(y - {latitude}) <= {RADIUS_M / METRES_A_DEGREE} AND ((x - {longitude}) * {cos(radians(latitude))}) "
        f"** 2 + (y - {latitude}) ** 2 <= {(RADIUS_M / METRES_A_DEGREE) ** 2} THEN {site}"
        for site, (longitude, latitude) in enumerate(SITES)
    )
    duckdb.sql(
        f"""SELECT CASE {tests} END AS site, time_bucket(INTERVAL 30 MINUTE, t) AS slot, side, count(*)
        FROM (SELECT unnest([0, 1]) AS side, unnest([tpep_pickup_datetime, tpep_dropoff_datetime]) AS t,
            unnest([pickup_longitude, dropoff_longitude]) AS x, unnest([pickup_latitude, dropoff_latitude]) AS y
            FROM '{path}')
        WHERE site IS NOT NULL GROUP BY ALL"""
    ).write_csv("duckdb.csv")


def generate(path, trips):
    from letout.simulation.trips import write_taxi_month

    write_taxi_month(Path(path), int(trips))


def measured(folder, *arguments):
    """Wall seconds, CPU seconds and peak gigabytes of one Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=5_000_000, help="a million take 160 MB of the temporary folder")
    parser.add_argument("--memory", action="store_true", help="run letout alone")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        return globals()[options.step[0]](*options.step[1:])
    step, file = (str(Path(__file__).resolve()), "--step"), "yellow_tripdata_2015-01.csv"
    with tempfile.TemporaryDirectory() as folder:
        measured(folder, *step, "generate", file, str(options.trips))
        sites = (
            f"[sites.s{at}]\nlongitude = {x}\nlatitude = {y}\nradius_m = {RADIUS_M}\n"
            for at, (x, y) in enumerate(SITES)
        )
        Path(folder, "letout.toml").write_text('timezone = "America/New_York"\n' + "".join(sites))
        runs = {"letout": measured(folder, "-m", "letout", "count", file)}
        for peer in () if options.memory else ("duckdb", "pandas"):
            runs[peer] = measured(folder, *step, f"with_{peer}", file)
    print(f"{options.trips:,} simulated trips, {len(SITES)} sites, {os.cpu_count()} cores")
    for name, (wall, cpu, peak) in runs.items():
        ratios = f"{wall / runs['letout'][0]:.2f}x letout's wall time, {cpu / runs['letout'][1]:.2f}x its CPU time"
        print(f"{name:7} {wall:6.1f} s wall {cpu:6.1f} s CPU {peak:5.2f} GB  {ratios}")
    print(f"at this rate, 1.1 billion trips take {runs['letout'][0] * 1.1e9 / options.trips / 60:.0f} minutes")
    return None


if __name__ == "__main__":
    main()
