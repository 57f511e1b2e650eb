"""Time the commands and their Python calls on one year of a simulated site, and on ten.

python benchmarks/commands.py

Text vectors are cached first. Each time is the best of three, as a multiple of `python -c "import pandas"`.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import pandas as pd

import letout
from letout.simulation.city import simulate_city

NOW, FIRST, LAST = "2025-06-12T04:00", "2025-05-12", "2025-06-10"
PERIODS = {"check": (), "events": (), "forecast": (), "plan": (), "backtest": (FIRST, LAST), "explain": (FIRST, LAST)}
COMMAND = Path(sys.executable).with_name("letout")


def seconds(work) -> float:
    return min(repeat(work, number=1, repeat=3))


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def call(name: str, config: Path, store: Path) -> None:
    getattr(letout, name)(letout.load(config, store), *PERIODS[name], as_of=NOW)


def main() -> None:
    unit, times = seconds(partial(run, sys.executable, "-c", "import pandas")), {}
    print(f"letout --help: {seconds(partial(run, COMMAND, '--help')) / unit:.2f}")
    for years in (1, 10):
        with TemporaryDirectory() as folder:
            config, store = simulate_city(11, sites=1, days=365 * years).write(folder), Path(folder, "store")
            call("forecast", config, store)
            for name, period in PERIODS.items():
                options = ["-c", config, "--store", store, "--out", Path(folder, "out"), "--as-of", NOW]
                options += ["--from", FIRST, "--to", LAST] if period else []
                times["command", years, name] = seconds(partial(run, COMMAND, name, *options)) / unit
                times["Python", years, name] = seconds(partial(call, name, config, store)) / unit
    print(pd.Series(times).unstack([0, 1]).sort_index(axis=1).round(1).to_string(), f"\nThe unit was {unit:.2f} s.")


if __name__ == "__main__":
    main()
