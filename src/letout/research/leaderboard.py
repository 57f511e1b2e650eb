"""Running every chosen model on a task, and the table of how they did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from letout.core.errors import LetoutError
from letout.core.records import Event
from letout.research.ablations import ABLATIONS
from letout.research.cache import recall, remember
from letout.research.comparison import COMPARED, differences, scored_rows, scores
from letout.research.entries import Entry
from letout.research.fingerprints import fingerprint
from letout.research.runs import Result, Task, run_apart

MEASURES = ("slots", "mae", "rmse", "pinball", "coverage80")
COLUMNS = (
    *("site", "protocol", "model", "inputs", "first_day", "last_day"),
    *MEASURES,
    *(f"event_{name}" for name in MEASURES),
    *("mape", "mad", "msd", "published_mae", "versus"),
    *(f"{name}_{part}" for name in COMPARED for part in ("change", "low", "high")),
    *("cpu_seconds", "seconds", "memory_mb", "cached"),
)
NAMING = ["site", "protocol", "model", "inputs"]


@dataclass(frozen=True, eq=False)
class Benchmark:
    leaderboard: pd.DataFrame  # COLUMNS: within a site and protocol, the best model first
    ablation: pd.DataFrame  # the same, with a row for each model and set of inputs; empty unless asked for
    details: pd.DataFrame  # NAMING, name, value: fitted orders and constants, and residual diagnostics
    predictability: pd.DataFrame  # a row for each site
    predictions: pd.DataFrame  # NAMING, then the columns of a backtest
    skipped: tuple[str, ...]
    failures: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Run:
    names: dict[str, str]  # NAMING
    result: Result
    rows: pd.DataFrame
    measured: dict[str, Any]


@dataclass
class Contest:
    """Gathers the runs of one benchmark."""

    say: Callable[[str], None]
    runs: list[Run] = field(default_factory=list)
    leaderboard: list[dict[str, Any]] = field(default_factory=list)
    ablation: list[dict[str, Any]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def hold(self, task: Task, entries: Sequence[Entry], ablations: Sequence[str], published: dict[str, float]) -> None:
        events = task.material.scored_events
        done = {
            (entry.name, inputs): run
            for entry in entries
            for inputs in (name for name in ABLATIONS if name in (*ablations, "all"))
            if (run := self._run(task, entry, inputs, events))
        }
        self.runs += done.values()
        ranked = sorted((run for (_, inputs), run in done.items() if inputs == "all"), key=_rank)
        reference = done.get(("letout", "all"), ranked[0] if ranked else None)
        for run in ranked:
            row = _row(run, reference, "model", events)
            self.leaderboard.append(row | {"published_mae": published.get(run.names["model"])})
        for (model, inputs), run in done.items() if ablations else ():
            versus = ABLATIONS[inputs].versus
            self.ablation.append(
                _row(run, done.get((model, versus or inputs), done.get((model, "all"))), "inputs", events)
            )

    def _run(self, task: Task, entry: Entry, inputs: str, events: Sequence[Event]) -> Run | None:
        names = dict(zip(NAMING, (task.material.site.id, task.protocol, entry.name, inputs), strict=True))
        label = ", ".join(list(names.values())[: 3 if inputs == "all" else 4])
        store, key = task.material.store, fingerprint(task, entry, ABLATIONS[inputs].inputs)
        result = recall(store, key)
        cached = result is not None
        if result is None:
            try:
                result = run_apart(task, entry, ABLATIONS[inputs].inputs)
            except LetoutError as error:
                self.failures.append(f"{label}: failed: {error}")
                self.say(self.failures[-1])
                return None
            remember(store, key, result)
        rows = scored_rows(result.predictions, task.protocol)
        days = {"first_day": task.split.first_day, "last_day": task.split.last_day}
        measured = days | scores(rows, events) | result.costs | {"cached": cached}
        cost = "cached" if cached else f"{result.costs['seconds']:.0f} s"
        self.say(f"{label}: MAE {measured['mae']:.3f} ({cost})")
        return Run(names, result, rows, measured)

    def outcome(self, predictability: pd.DataFrame, skipped: Sequence[str]) -> Benchmark:
        details = [run.names | {"name": n, "value": v} for run in self.runs for n, v in run.result.details.items()]
        predictions = [run.result.predictions.assign(**run.names) for run in self.runs] or [
            pd.DataFrame(columns=NAMING)
        ]
        stacked = pd.concat(predictions, ignore_index=True)
        return Benchmark(
            pd.DataFrame(self.leaderboard, columns=COLUMNS),
            pd.DataFrame(self.ablation, columns=COLUMNS),
            pd.DataFrame(details, columns=[*NAMING, "name", "value"], dtype=object),
            predictability,
            stacked[[*NAMING, *stacked.columns.drop(NAMING)]],
            tuple(skipped),
            tuple(self.failures),
        )


def _rank(run: Run) -> float:
    """By pinball loss around events where there is one, as that is what the forecast is for."""
    return float(next((run.measured[name] for name in ("event_pinball", "mae") if pd.notna(run.measured[name])), 0))


def _row(run: Run, reference: Run | None, differing: str, events: Sequence[Event]) -> dict[str, Any]:
    row = run.names | run.measured
    if reference is None or reference is run:
        return row
    return row | {"versus": reference.names[differing]} | differences(run.rows, reference.rows, events)
