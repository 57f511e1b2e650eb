"""Kill nightly runs at random moments, and show that nothing is lost.

Two copies of one simulated project go through the same nights, with a show moved before each. In one, `letout run` is
killed each night and the night is then done again. The other is never disturbed. They must stay the same.
"""

import argparse
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from letout.api.catalogue import entry_record, events
from letout.api.nightly import issued_forecasts, run
from letout.api.project import Project, load
from letout.simulation.city import simulate_city
from letout.simulation.server import serving


def start(folder: Path, night: datetime) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-m", "letout", "run", "--as-of", night.isoformat()]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)


def project(folder: Path) -> Project:
    return load(folder / "letout.toml", folder / ".letout")


def outputs(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir() if path.is_file()}


def memory(folder: Path, night: datetime) -> tuple[object, ...]:
    listed = [entry_record(entry) for entry in events(project(folder), night).entries]
    return listed, issued_forecasts(project(folder), night).to_csv()


def move_a_show(folder: Path, night: datetime) -> None:
    for path in folder.glob("*/events.csv"):
        rows = pd.read_csv(path)
        coming = rows.index[rows["start"] > night.isoformat()][:1]
        rows.loc[coming, "start"] = [
            (pd.Timestamp(t) + timedelta(minutes=15)).isoformat() for t in rows["start"][coming]
        ]
        rows.to_csv(path, index=False)


def faults_after_kill(killed: Path, old: dict[str, bytes], new: dict[str, bytes]) -> list[str]:
    faults = [
        f"{name} is neither the last night's nor this night's"
        for name, found in outputs(killed).items()
        if found not in (old.get(name), new.get(name))
    ]
    faults += [f"{name} is gone" for name in old.keys() - outputs(killed).keys()]
    for path in (*killed.glob(".letout/**/*.sqlite"), *killed.glob(".letout/**/*.db")):
        with closing(sqlite3.connect(path)) as database:
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                faults.append(f"{path.name} is damaged")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, city = random.Random(options.seed), simulate_city(sites=2, days=100 + 3 * options.kills, step="1h")
    night, kills, failed = city.now - timedelta(days=3 * options.kills), 0, 0
    with tempfile.TemporaryDirectory() as scratch, serving(city) as url:
        calm, killed = (city.write(Path(scratch, name), url).parent for name in ("calm", "killed"))
        for folder in (calm, killed):
            run(project(folder), night, folder / "out")
        # Twice, as the first run also makes Prefect's database.
        for _ in range(2):
            began = time.monotonic()
            failed += start(killed, night).wait() != 0
            seconds = time.monotonic() - began
        run(project(calm), night, calm / "out")

        while kills < options.kills:
            night, old = night + timedelta(days=1), outputs(killed)
            for folder in (calm, killed):
                move_a_show(folder, night)
            run(project(calm), night, calm / "out")
            # The first part of a run only imports libraries, so later moments are drawn more often.
            moment, process = seconds * chance.random() ** 0.5, start(killed, night)
            began = time.monotonic()
            with suppress(subprocess.TimeoutExpired):
                process.wait(moment)
                # It was quicker than the run that was timed, so the next kill comes sooner.
                seconds = time.monotonic() - began
            process.kill()
            status, new = process.wait(), outputs(calm)
            faults = faults_after_kill(killed, old, new) + [f"exit status {status}"] * (status > 0)
            run(project(killed), night, killed / "out")
            faults += [
                f"{name} differs" for name in new if name.endswith(".csv") and outputs(killed)[name] != new[name]
            ]
            faults += ["the catalogue or the kept forecasts differ"] * (memory(killed, night) != memory(calm, night))
            kills, failed = kills + (status < 0), failed + bool(faults)
            ending = f"killed at {moment / seconds:.0%} of a run" if status < 0 else "done before the kill"
            print(f"{night:%Y-%m-%d}: {ending}: {'; '.join(faults) or 'nothing lost'}", flush=True)
        failed += start(killed, night).wait() != 0
    print(f"{kills} runs killed, {failed} faults")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
