"""One model on one site under one protocol, in a process of its own so that its time and memory are its own."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import time as clock
from datetime import timedelta
from threading import Event, Thread
from traceback import extract_tb
from typing import Any, Literal

import numpy as np
import pandas as pd
import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from letout.core.errors import LetoutError
from letout.core.series import DAY, Counts
from letout.features.known import History
from letout.forecasting.backtest import replay
from letout.forecasting.protocol import QUANTILES
from letout.nlp.models import QUIET
from letout.research.ablations import Inputs, Material
from letout.research.entries import Entry
from letout.research.splits import Split

Protocol = Literal["nightly", "daily"]
ORIGINS: dict[Protocol, clock] = {"nightly": clock(4), "daily": clock(0)}
MEMORY_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Task:
    """What is asked of every model."""

    material: Material
    protocol: Protocol
    split: Split
    lead: int = 1
    counts_delay: timedelta = timedelta(0)
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Result:
    predictions: pd.DataFrame
    costs: dict[str, float]  # cpu_seconds, seconds and memory_mb
    details: dict[str, Any]  # what the model says of its last fit


def given_history(task: Task, entry: Entry, inputs: Inputs) -> History:
    history = task.material.history(inputs & entry.uses)
    return replace(history, counts=daily_totals(history.counts)) if entry.daily_totals else history


def daily_totals(counts: Counts) -> Counts:
    """Midnight to midnight. A day with any slot unmeasured has no total."""
    if counts.daily:
        return counts
    first, last = counts.values.index[[0, -1]]
    values = counts.values.reindex(counts.slots(first - DAY, last + DAY))
    days = values.index.tz_localize(None).normalize()
    totals = values.groupby(days).sum().mask(values.isna().groupby(days).any()).iloc[1:-1]
    midnights = totals.index.tz_localize(first.tz, ambiguous=np.ones(len(totals), bool), nonexistent="shift_forward")
    return Counts(totals.set_axis(midnights), DAY, follows_clock=True)


def run_apart(task: Task, entry: Entry, inputs: Inputs) -> Result:
    """Raises LetoutError if the model fails or its process dies."""
    pool = ProcessPoolExecutor(max_workers=1, env=QUIET)
    running = pool.submit(_run, task, entry, inputs)
    try:
        return running.result()
    except BrokenProcessPool:
        raise LetoutError("its process stopped: is memory short?") from None
    finally:
        pool.shutdown(kill_workers=not running.done())


def _run(task: Task, entry: Entry, inputs: Inputs) -> Result:
    history, split = given_history(task, entry, inputs), task.split
    history.calendar_at(task.material.now)
    try:
        model = entry.build(task.material, split, task.seed)
        with _measured() as costs:
            origin = ORIGINS[task.protocol]
            predictions = replay(
                history, model, split.first_day, split.last_day, origin, task.lead, task.counts_delay, entry.refit_days
            )
        if not np.isfinite(predictions[["mean", *QUANTILES]].to_numpy(float)).all():
            raise LetoutError("its forecasts have blank or infinite values")
        return Result(predictions, costs, dict(model.details()) if hasattr(model, "details") else {})
    except LetoutError:
        raise
    except Exception as error:
        # Whatever one model raises, the others still run.
        raise LetoutError(f"{type(error).__name__}: {error}{_place(error)}") from None


def _place(error: Exception) -> str:
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.name in ("fit", "predict", "learn", "point")]
    return f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""


@contextmanager
def _measured() -> Iterator[dict[str, float]]:
    """Child processes count too: Prophet fits in one."""
    process, done, costs = psutil.Process(), Event(), {"memory_mb": 0.0}

    def watch() -> None:
        while True:
            with suppress(psutil.Error):
                used = sum(member.memory_info().rss for member in (process, *process.children()))
                costs["memory_mb"] = max(costs["memory_mb"], used / 1e6)
            if done.wait(MEMORY_SAMPLE_SECONDS):
                return

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    cpu, started = sum(os.times()[:4]), time.perf_counter()
    try:
        yield costs
    finally:
        costs.update(cpu_seconds=sum(os.times()[:4]) - cpu, seconds=time.perf_counter() - started)
        done.set()
        watcher.join()
