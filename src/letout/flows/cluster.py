"""Dask, for the fitting and forecasting of many sites."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

CONNECT_SECONDS = 20
LOOK_SECONDS = 2
# A worker holds its libraries and one site, about 600 MB.
MOST_LOCAL_WORKERS = 4


@contextmanager
def dask_runner(where: str, scratch: Path) -> Iterator[Any]:
    """prefect-dask's task runner, connected to a scheduler's address or to a "local" cluster that it starts."""
    from dask.system import CPU_COUNT
    from prefect_dask import DaskTaskRunner

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if where == "local":
        runner = DaskTaskRunner(
            cluster_kwargs={
                "n_workers": min(CPU_COUNT, MOST_LOCAL_WORKERS),
                "threads_per_worker": 1,
                "host": "127.0.0.1",
                "dashboard_address": None,
                "local_directory": str(scratch),
                "silence_logs": logging.CRITICAL,
            }
        )
    else:
        runner = DaskTaskRunner(address=where, client_kwargs={"timeout": CONNECT_SECONDS})
    with runner:
        runner.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        yield runner


def state_from(runner: Any, task: Any, parameters: dict[str, Any]) -> Any:
    """The task's final state, which holds its own failure. What is raised is the cluster's."""
    future = runner.submit(task, parameters).wrapped_future
    while True:
        try:
            return future.result(timeout=LOOK_SECONDS)
        except TimeoutError:
            # With no worker left, Dask would wait for ever.
            runner.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
