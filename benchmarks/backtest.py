"""Time the default model's fit and nightly backtest of Terminal 5 against mlforecast, Prophet and Chronos-2.

Usage: python benchmarks/backtest.py DATA_FOLDER [--nights 170] [--peers mlforecast prophet chronos-2] [--store DIR]

Every peer is given the event times. mlforecast fits the same three quantiles, with 500 trees each; Prophet is refitted
every 28 days; Chronos-2 has 2,048 slots of context. Each model runs in a process of its own, and its time covers
fitting and forecasting, not imports, loading weights or reading files. The whole `letout backtest` command, which does
include those, is timed too. Embeddings are cached before anything is timed; no result is.
"""

import argparse
import os
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from letout.api.project import load
from letout.core.clock import local_time
from letout.research.ablations import Inputs, Material
from letout.research.comparison import scored_rows, scores
from letout.research.entries import Entry, choose_entries
from letout.research.paper import NIGHTLY
from letout.research.runs import Task, run_apart

PEERS = ("mlforecast", "prophet", "chronos-2")


def entry_of(name: str) -> Entry:
    (entry,) = choose_entries([name])
    if name != "mlforecast":
        return entry
    from letout.research.peers.mlforecast import MLForecastPeer

    # The leaderboard's also fits the mean, which is a fourth set of trees.
    return replace(entry, target=MLForecastPeer(with_mean=False))


def time_model(task: Task, name: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU. The error is printed too, to show that the work was done."""
    result = run_apart(task, entry_of(name), Inputs.ALL)
    error = scores(scored_rows(result.predictions, task.protocol), ())["mae"]
    clock, cpu = result.costs["seconds"], result.costs["cpu_seconds"]
    print(f"{name}: {clock:.1f} s, {cpu:.1f} s of CPU, {result.costs['memory_mb']:.0f} MB, MAE {error:.2f}", flush=True)
    return clock, cpu


def time_command(task: Task, config: Path, out: str) -> tuple[float, float]:
    options = {"-c": config, "--from": task.split.first_day, "--to": task.split.last_day}
    options |= {"--store": task.material.store.path, "--out": out}
    command = [sys.executable, "-m", "letout", "backtest", *(str(word) for pair in options.items() for word in pair)]
    before = os.times()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    clock, cpu = after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])
    print(f"the whole command: {clock:.1f} s, {cpu:.1f} s of CPU", flush=True)
    return clock, cpu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--nights", type=int, default=NIGHTLY.days)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--store", type=Path, help="Keep the embeddings here between runs.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        config = options.data / "sites" / "terminal5" / "letout.toml"
        project = load(config, options.store or Path(scratch, "store"))
        material = Material(project.settings, project.sites[0], project.store, local_time(None, project.settings.zone))
        material.whole.calendar_at(material.now)
        task = Task(material, "nightly", replace(NIGHTLY, last_day=NIGHTLY.first_day + timedelta(options.nights - 1)))
        print(f"{options.nights} nights from {NIGHTLY.first_day}")
        ours = {"letout": time_model(task, "letout"), "the whole command": time_command(task, config, scratch)}
        for peer in options.peers:
            clock, cpu = time_model(task, peer)
            for name, (own_clock, own_cpu) in ours.items():
                print(f"  {name} is {clock / own_clock:.1f}x faster on the clock, {cpu / own_cpu:.1f}x in CPU")
