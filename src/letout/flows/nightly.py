"""The nightly run as a Prefect flow."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from letout.api.nightly import Night, Runner, Step, run
from letout.api.project import Project, load
from letout.core.errors import LetoutError, SourceError
from letout.flows.cluster import SpreadingRunner, dask_client

T = TypeVar("T")

RETRY_SECONDS = 3


def _may_pass(task: Any, task_run: Any, state: State) -> bool:
    """Bad input is as bad a second time."""
    error = state.data
    return isinstance(error, SourceError) or not isinstance(error, LetoutError)


# The work comes wrapped in a call, which Prefect neither searches for futures nor records: a URL may hold a key.
@task(
    retries=1,
    retry_delay_seconds=RETRY_SECONDS,
    retry_condition_fn=_may_pass,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def _step(call: Callable[[], T]) -> T:
    return call()


class PrefectRunner(SpreadingRunner):
    def perform(self, step: Step, subject: str, call: Callable[[], T]) -> T:
        name = f"{step} {subject}"
        named = _step.with_options(name=step, task_run_name=name.replace("{", "{{").replace("}", "}}"))
        result: T = named(partial(super().perform, step, subject, call))
        return result


@flow(name="letout-nightly", persist_result=False)
def nightly(
    config: str = "letout.toml",
    store: str = ".letout",
    out: str = "out",
    sites: list[str] | None = None,
    as_of: str | None = None,
) -> State:
    """Scrape, understand, fuse, forecast, explain, plan and report. The settings are read afresh each time."""
    project = load(config, store, sites)
    with ExitStack() as stack:
        night = run(project, as_of, out, _runner(project, stack))
    for problem in night.problems:
        get_run_logger().warning(problem)
    create_markdown_artifact(_summary(night), key="letout-nightly", description=night.headline)
    return Completed(name="Partial" if night.problems else "Completed", message=night.headline, data=night)


def _runner(project: Project, stack: ExitStack) -> Runner:
    runner = PrefectRunner()
    if where := project.settings.nightly.dask:
        try:
            runner = PrefectRunner(stack.enter_context(dask_client(where, project.store.path / "dask")))
        except (OSError, RuntimeError, ValueError) as error:
            runner.problem = f'Dask at "{where}" could not be used, so every site ran on this machine: {error}'
    return runner


def _summary(night: Night) -> str:
    sections = {
        "Problems": night.problems,
        "Actions that changed": night.alerts,
        "Sites": [
            f"{site}: " + (f"refitted, as {why}" if why else "saved model") for site, why in night.refits.items()
        ],
    }
    parts = [
        f"## {heading}\n" + "\n".join(f"- {_literal(line)}" for line in lines)
        for heading, lines in sections.items()
        if lines
    ]
    return "\n\n".join((_literal(night.headline), *parts, _literal(f"Briefing: {night.briefing}")))


def _literal(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
