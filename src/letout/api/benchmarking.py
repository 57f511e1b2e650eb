"""Comparing models, on a project's own sites or on public data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from letout.api.project import Project, load
from letout.core.clock import local_time
from letout.core.errors import InputError
from letout.core.settings import Site
from letout.report.leaderboard import render_leaderboard
from letout.research import paper
from letout.research.ablations import ABLATIONS, Material
from letout.research.entries import choose_entries
from letout.research.export import fused_with_splits
from letout.research.leaderboard import Benchmark, Contest
from letout.research.published.predictability import predictability
from letout.research.runs import ORIGINS, Protocol, Task
from letout.research.splits import Split, choose_split
from letout.store.files import replacing, write_text
from letout.store.root import Store
from letout.store.tables import write_csv

Day = str | date | None


@dataclass(frozen=True)
class PaperProject(Project):
    """Its benchmarks default to the paper's days."""


def paper_project(
    data: str | Path | None = None, store: str | Path = ".letout", sites: Sequence[str] | None = None
) -> Project:
    """Terminal 5 and Barclays Center, from the paper's files in `data`, or else downloaded to the user's cache."""
    folder = Store.open(Path(store)).path / "paper"
    config = paper.write_project(paper.download() if data is None else Path(data), folder)
    return PaperProject(**vars(load(config, folder / "store", sites)))


def benchmark(
    project: Project,
    models: Sequence[Any] = ("default",),
    *,
    protocols: Sequence[str] = ("nightly", "daily"),
    ablations: Sequence[str] = (),
    first_day: Day = None,
    last_day: Day = None,
    train_from: Day = None,
    validate_from: Day = None,
    lead: int = 1,
    counts_delay: float = 0,
    refit_days: int | None = None,
    seed: int = 0,
    encoder: str | None = None,
    as_of: Day = None,
    say: Callable[[str], None] = lambda line: None,
) -> Benchmark:
    """Replay each model on each site. `models` holds names, groups, `FILE.py:CLASS`, classes or unfitted models.

    `ablations` names sets of inputs, or is `["ladder"]` for all of them. `say` is given a line for each run.
    """
    if not 1 <= lead <= 14 or counts_delay < 0 or (refit_days is not None and refit_days < 1):
        raise InputError("lead must be 1 to 14 days, counts_delay 0 or more, and refit_days 1 or more")
    entries = choose_entries([models] if isinstance(models, str | type) else models)
    if refit_days:
        entries = [replace(entry, refit_days=refit_days) for entry in entries]
    chosen = _chosen("protocol", protocols, list(ORIGINS))
    inputs = _chosen("ablation", ablations, [*ABLATIONS, "ladder"])
    skipped = [
        f'{entry.name}: skipped, as {entry.needs} is not installed: pip install "letout[peers]"'
        for entry in entries
        if not entry.installed
    ]
    for line in skipped:
        say(line)

    days = (first_day, last_day, train_from, validate_from)
    materials = [_material(project, site, as_of, encoder) for site in project.sites]
    tasks = [
        Task(material, protocol, _split(project, material, protocol, *days), lead, timedelta(counts_delay), seed)
        for material in materials
        for protocol in chosen
    ]
    contest = Contest(say)
    for task in tasks:
        whole_days = task.protocol == "daily" or task.material.whole.counts.daily
        able = [entry for entry in entries if entry.installed and (whole_days or not entry.daily_totals)]
        contest.hold(task, able, list(ABLATIONS) if "ladder" in inputs else inputs, _published(project, task))
    for entry in entries:
        if entry.daily_totals and "daily" not in chosen and not all(m.whole.counts.daily for m in materials):
            skipped.append(f"{entry.name}: skipped, as it forecasts whole days: add the daily protocol")
            say(skipped[-1])
    limits = [{"site": material.site.id} | predictability(material.whole.counts.values) for material in materials]
    return contest.outcome(pd.DataFrame(limits), skipped)


def write_benchmark(result: Benchmark, out: str | Path) -> list[Path]:
    tables = {f"{name}.csv": getattr(result, name) for name in ("leaderboard", "ablation", "details", "predictability")}
    for name, table in tables.items():
        write_csv(Path(out, name), table)
    write_text(Path(out, "leaderboard.html"), render_leaderboard(result))
    with replacing(Path(out, "benchmark_predictions.parquet")) as draft:
        result.predictions.to_parquet(draft)
    return [Path(out, name) for name in ("leaderboard.html", *tables, "benchmark_predictions.parquet")]


def fused_table(
    project: Project,
    *,
    first_day: Day = None,
    last_day: Day = None,
    train_from: Day = None,
    validate_from: Day = None,
    encoder: str | None = None,
    as_of: Day = None,
) -> pd.DataFrame:
    """Every input of the default model for each slot as it looked a day ahead, with `site`, `count` and `split`."""
    tables = []
    for site in project.sites:
        material = _material(project, site, as_of, encoder)
        split = _split(project, material, "nightly", first_day, last_day, train_from, validate_from)
        tables.append(fused_with_splits(material.whole, split))
        tables[-1].insert(0, "site", site.id)
    return pd.concat(tables, ignore_index=True)


def write_fused_table(table: pd.DataFrame, out: str | Path) -> Path:
    with replacing(Path(out, "fused.parquet")) as draft:
        table.to_parquet(draft, index=False)
    return Path(out, "fused.parquet")


def _chosen(kind: str, given: Sequence[str], known: list[Any]) -> list[Any]:
    names = [name.strip().casefold() for name in ([given] if isinstance(given, str) else given)]
    for name in names:
        if name not in known:
            raise InputError(f'unknown {kind} "{name}": choose from {", ".join(known)}')
    return [name for name in known if name in names]


def _material(project: Project, site: Site, as_of: Day, encoder: str | None) -> Material:
    project.require_files("a benchmark")
    settings = project.settings
    if encoder:
        settings = settings.model_copy(update={"text": settings.text.model_copy(update={"encoder": encoder})})
    return Material(settings, site, project.store, local_time(as_of, settings.zone))


def _split(project: Project, material: Material, protocol: Protocol, *given: Day) -> Split:
    first, last, train, validate = (local_time(day, project.settings.zone).date() if day else None for day in given)
    if isinstance(project, PaperProject) and first is None and (last is None or last > paper.NIGHTLY.first_day):
        own = paper.SITES[material.site.id].split(protocol)
        first, last = own.first_day, last or own.last_day
        train, validate = train or own.train_from, validate or own.validate_from
    return choose_split(material.site.id, material.whole.counts, first, last, train, validate)


def _published(project: Project, task: Task) -> dict[str, float]:
    """The paper's figures, where the task is the paper's."""
    site = paper.SITES[task.material.site.id] if isinstance(project, PaperProject) else None
    same = site and task == Task(task.material, "daily", site.daily, seed=task.seed)
    return dict(site.published_mae) if site and same else {}
