"""The command itself, with a real Prefect server, scheduler and Dask cluster on loopback."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, timedelta
from functools import partial

import pandas as pd
import pytest
import requests
from support.nights import NOW, small_city, town
from support.server import Answer, serving

from letout.api.nightly import run
from letout.flows import cluster

FIRST, SECOND = small_city().sites
TABLES = ("forecast.csv", "impacts.csv", "plan.csv", "hotspots.csv", "causes.csv")


@pytest.fixture(autouse=True)
def no_prefect_account(monkeypatch, tmp_path):
    """Whoever runs the tests may be logged in to a server of their own."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "usual_prefect_home"))


@contextmanager
def started(folder, *arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(look, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.5)
    return found


def recorded(folder, query):
    with closing(sqlite3.connect(folder / "store" / "prefect" / "prefect.db")) as database:
        return database.execute(query).fetchall()


def test_when_a_source_is_down_then_the_run_exits_3_and_prefect_has_its_sites_retries_and_summary(letout, tmp_path):
    town(tmp_path)
    config = tmp_path / "letout.toml"
    with serving({"/hall.ics": Answer(status=404), "/api/health": Answer(status=404)}) as server:
        source = server.url("/hall.ics?apikey=hunter2hunter2")
        config.write_text(config.read_text().replace("calendars = [", f'calendars = ["{source}", ', 1))
        broken_server = os.environ | {"PREFECT_API_URL": server.url("/api")}
        done = letout("run", "--store", "store", "--as-of", NOW.isoformat(), env=broken_server)
    assert done.returncode == 3, done.stderr
    fell_back, stale = done.stderr.splitlines()
    assert "recorded in the store instead" in fell_back
    assert "hall.ics" in stale
    assert "out/briefing.html" in done.stdout
    assert recorded(tmp_path, "SELECT state_name FROM flow_run") == [("Partial",)]
    runs = dict(recorded(tmp_path, "SELECT name, run_count FROM task_run WHERE end_time IS NOT NULL"))
    assert {f"{step} {site}" for step in ("understand", "forecast", "plan") for site in (FIRST, SECOND)} <= runs.keys()
    assert [count for name, count in runs.items() if name.startswith("scrape")] == [2]
    assert "Forecast 2 sites" in recorded(tmp_path, "SELECT data FROM artifact")[0][0]
    assert not (tmp_path / "usual_prefect_home").exists()
    written = (path for folder in ("store", "out") for path in (tmp_path / folder).rglob("*") if path.is_file())
    assert [path for path in written if b"hunter2" in path.read_bytes()] == []


def test_when_sites_fan_out_to_two_dask_workers_then_the_results_equal_one_machines(letout, tmp_path):
    from distributed import Client

    run(town(tmp_path / "alone"), NOW, tmp_path / "alone" / "out")
    with ExitStack() as stack:
        meeting = ("--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard")
        stack.enter_context(
            started(
                tmp_path, "distributed.cli.dask_scheduler", *meeting, "--port", 0, "--dashboard-address", "127.0.0.1:0"
            )
        )
        for _ in range(2):
            stack.enter_context(
                started(tmp_path, "distributed.cli.dask_worker", *meeting, "--no-nanny", "--nthreads", 1)
            )
        client = stack.enter_context(Client(scheduler_file=tmp_path / "scheduler.json", timeout=120))
        client.wait_for_workers(2, timeout=120)
        town(tmp_path, dask=client.scheduler.address)
        done = letout("run", "--store", "store", "--as-of", NOW.isoformat())
        worked = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert (done.returncode, done.stderr) == (0, "")
    assert sum(worked.values()) == 2
    for name in TABLES:
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "alone" / "out" / name).read_text()


def test_when_dask_has_lost_its_workers_then_the_sites_run_here_and_a_bad_site_is_not_blamed_on_it(monkeypatch):
    from distributed import Client

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0.1)
    with Client(n_workers=1, processes=False, protocol="tcp", **cluster.ON_LOOPBACK) as client:
        runner = cluster.SpreadingRunner(client)
        with pytest.raises(ValueError, match="many"):
            runner.perform("forecast", FIRST, partial(int, "many"))
        assert runner.problem is None
        client.retire_workers(list(client.nthreads()))
        assert runner.perform("forecast", FIRST, partial(int, "7")) == 7
    assert "ran on this machine" in runner.problem


def test_when_scheduled_then_it_fires_in_the_sites_zone_on_a_server_that_asks_for_a_login(tmp_path):
    project = town(tmp_path, sites=1)
    # Every minute of these hours on the site's clock, which are other hours in UTC.
    hours = ",".join(str((datetime.now(project.settings.zone) + timedelta(hours=n)).hour) for n in (0, 1))
    options = ("--store", "store", "--port", 0, "--cron", f"* {hours} * * *")
    with started(tmp_path, "letout", "schedule", *options) as process:
        assert "America/New_York" in process.stdout.readline()
        ui = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        login = tuple((tmp_path / "store" / "prefect" / "login").read_text().split(":"))
        assert requests.post(f"{ui}/api/flow_runs/filter").status_code == 401

        def ended():
            runs = requests.post(f"{ui}/api/flow_runs/filter", auth=login).json()
            return [run["state_name"] for run in runs if run["end_time"]]

        assert eventually(ended)[0] == "Completed"
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[0]
        assert process.returncode == 0
    assert set(pd.read_csv(tmp_path / "out" / "forecast.csv")["site"]) == {FIRST}


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("cron", ["CRON_TZ=America/New_York", "30 3 * * * ", "0 14 * * * ", r"/100\% out'"]),
        ("systemd", ["OnCalendar=*-*-* 03:30:00 America/New_York", "14:00:00", '/100%% out"']),
    ],
)
def test_when_asked_to_show_cron_or_systemd_then_times_zone_and_paths_are_as_each_reads_them(
    letout, tmp_path, system, lines
):
    small_city().write(tmp_path)
    shown = letout("schedule", "--show", system, "--at", "3:30", "--at", "14:00", "--out", "100% out").stdout
    assert [line for line in lines if line not in shown] == []


def test_when_the_store_is_from_a_newer_version_then_a_run_leaves_it_untouched(letout, tmp_path):
    small_city().write(tmp_path)
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "format").write_text("99\n")
    done = letout("run", "--store", "store")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert [path.name for path in (tmp_path / "store").iterdir()] == ["format"]


def test_when_the_demo_runs_then_it_scrapes_its_city_and_says_where_the_briefing_is(letout, tmp_path):
    done = letout("demo")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1].endswith("out/briefing.html")
    impacts = pd.read_csv(tmp_path / "out" / "impacts.csv")
    assert impacts["title"].str.contains("The Unlisted Llamas").any()
    assert not impacts["title"].str.contains("Vanishing Accordion").any()
    assert impacts["site"].nunique() > 1
