"""A region's nightly run against one of a tenth as many sites: at most 10 times the time, in under 4 GB.

Each site has a year of half-hourly counts, and its calendars, posts and weather are scraped from loopback.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import psutil

from letout.simulation.city import simulate_city
from letout.simulation.server import serving

MOST_TIMES, MOST_GB = 10, 4


def measured_run(folder: Path, night: datetime) -> tuple[float, float]:
    """Its seconds, and the most memory in GB that it and its children held together."""
    command = [sys.executable, "-m", "letout", "run", "--as-of", night.isoformat()]
    began, peak, process = time.monotonic(), 0, psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"the run in {folder} ended with status {process.returncode}")
    return time.monotonic() - began, peak / 1e9


def two_nights(sites: int, dask: str | None) -> dict[str, tuple[float, float]]:
    city = simulate_city(sites=sites)
    with tempfile.TemporaryDirectory() as scratch, serving(city) as url:
        config = city.write(scratch, url)
        if dask:
            config.write_text(f'{config.read_text()}\n[nightly]\ndask = "{dask}"\n')
        nights = {"first night, empty store": city.now - timedelta(days=1), "next night": city.now}
        return {name: measured_run(config.parent, night) for name, night in nights.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=10, help="the target is for 100")
    parser.add_argument("--dask", help='"local", or a scheduler\'s address')
    options = parser.parse_args()
    few = max(1, options.sites // 10)
    small, large = two_nights(few, options.dask), two_nights(options.sites, options.dask)
    for name, (seconds, gigabytes) in large.items():
        print(
            f"{name}: {options.sites} sites {seconds:.0f} s, {few} sites {small[name][0]:.0f} s: "
            f"{seconds / small[name][0]:.1f} times; {gigabytes:.2f} GB against {small[name][1]:.2f} GB"
        )
    met = all(seconds <= MOST_TIMES * small[name][0] and gb < MOST_GB for name, (seconds, gb) in large.items())
    print(f"The target of at most {MOST_TIMES} times, in under {MOST_GB} GB, is {'met' if met else 'missed'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
