"""Dask, for the fitting and forecasting of many sites."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from letout.api.nightly import Runner, Step
from letout.api.site_night import problem_in

T = TypeVar("T")

CONNECT_SECONDS = 20
LOOK_SECONDS = 2
# A worker holds its libraries and one site, about 600 MB.
MOST_LOCAL_WORKERS = 4
# With no address, Dask would take port 8787 even without its dashboard.
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


class SpreadingRunner(Runner):
    """Forecasts on a Dask client's workers, for as long as it has any.

    They get a bare call and not a Prefect task, so they need no route to Prefect's server, nor its key.
    """

    def __init__(self, client: Any = None) -> None:
        self._client = client
        # One more than the workers, so that the next site is read while they are busy.
        self.sites_at_once = 1 + (sum(client.nthreads().values()) if client else 0)

    def perform(self, step: Step, subject: str, call: Callable[[], T]) -> T:
        if step != "forecast" or self._client is None or self.problem:
            return call()
        try:
            return self._on_a_worker(call)
        except Exception as error:
            # If it fails here too, the fault is the site's and not the cluster's.
            result = call()
            self.problem = f"Dask failed, so the remaining sites ran on this machine: {problem_in(error)}"
            return result

    def _on_a_worker(self, call: Callable[[], T]) -> T:
        future = self._client.submit(call, pure=False)
        while not future.done():
            try:
                future.exception(timeout=LOOK_SECONDS)
            except TimeoutError:
                # With no worker left, Dask would wait for ever.
                self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        result: T = future.result()
        return result


@contextmanager
def dask_client(where: str, scratch: Path) -> Iterator[Any]:
    """prefect-dask connects to a scheduler's address, or starts a "local" cluster."""
    import dask
    from dask.system import CPU_COUNT
    from prefect_dask import DaskTaskRunner

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if where == "local":
        runner = DaskTaskRunner(
            cluster_kwargs={
                "n_workers": min(CPU_COUNT, MOST_LOCAL_WORKERS),
                "threads_per_worker": 1,
                **ON_LOOPBACK,
                "local_directory": str(scratch),
                "silence_logs": logging.CRITICAL,
            }
        )
    else:
        runner = DaskTaskRunner(address=where, client_kwargs={"timeout": CONNECT_SECONDS})
    # A site's years of counts travel with its call.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}), runner:
        runner.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        yield runner.client
