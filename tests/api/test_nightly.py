import json
import resource
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta

import pandas as pd
import pytest
from support.nights import NOW, small_city, town
from support.server import Answer, serving

from letout.api.catalogue import events
from letout.api.nightly import Runner, issued_forecasts, run
from letout.api.project import load
from letout.core.errors import InputError, LetoutError
from letout.store.notes import save_model

FIRST, SECOND = small_city().sites
DAY = timedelta(days=1)
EARLIER = NOW - 8 * DAY
FILES = {
    "briefing.html",
    "causes.csv",
    "explanation.html",
    "forecast.csv",
    "hotspots.csv",
    "impacts.csv",
    "plan.csv",
    "scores.csv",
}


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first") / "town"
    return folder, run(town(folder), EARLIER, folder / "out")


@pytest.fixture
def folder(first_night, tmp_path):
    """A copy of the project after its first night, store and all."""
    return shutil.copytree(first_night[0], tmp_path / "town")


def night(folder, as_of=EARLIER, sites=(FIRST,)):
    return run(load(folder / "letout.toml", folder / "store", sites), as_of, folder / "out")


def outputs(folder):
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


def edit(path, change):
    change(pd.read_csv(path, dtype={"time": str})).to_csv(path, index=False)


def append(path, text):
    path.write_text(path.read_text() + text)


def override(folder, text):
    (folder / "overrides.csv").write_text(text)
    config = folder / "letout.toml"
    if "overrides" not in config.read_text():
        table = f"[sites.{FIRST}]\n"
        config.write_text(config.read_text().replace(table, f'{table}overrides = "overrides.csv"\n'))


def biggest_show(folder):
    impacts = pd.read_csv(folder / "out" / "impacts.csv").query("site == @FIRST")
    return impacts.loc[impacts["extra"].idxmax()]


@contextmanager
def files_limited_to(size):
    """Writes past the size fail, as on a full disk."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_when_the_store_is_empty_then_a_run_fits_every_site_and_writes_every_file(first_night):
    folder, done = first_night
    assert {path.name for path in done.files} >= FILES
    assert (done.refits, done.problems) == (dict.fromkeys((FIRST, SECOND), "no model was saved"), ())
    forecast = pd.read_csv(folder / "out" / "forecast.csv")
    assert forecast.groupby("site").size().to_dict() == {FIRST: 72, SECOND: 72}


def test_when_a_run_is_repeated_then_nothing_is_refitted_or_alerted_and_the_tables_are_the_same(folder):
    before = outputs(folder)
    done = night(folder, sites=None)
    assert (set(done.refits.values()), done.alerts) == ({None}, ())
    assert all(outputs(folder)[name] == before[name] for name in FILES - {"briefing.html"})


@pytest.mark.parametrize(
    ("change", "days", "reason"),
    [
        (lambda folder: None, 6, None),
        (lambda folder: None, 7, "7 days of new counts have come"),
        (lambda folder: append(folder / "letout.toml", "explain_days = 2\n"), 0, None),
        (
            lambda folder: append(folder / "letout.toml", "[text.type_examples]\nfilm = 'X'\n"),
            0,
            "the settings changed",
        ),
        (
            lambda folder: edit(folder / FIRST / "counts.csv", lambda rows: rows.assign(count=rows["count"] + 1)),
            0,
            "past counts were revised",
        ),
        (lambda folder: edit(folder / FIRST / "events.csv", lambda rows: rows[3:]), 0, "past events were changed"),
        (
            lambda folder: save_model(load(folder / "letout.toml", folder / "store").store, FIRST, "{}", b"?"),
            0,
            "the saved model is damaged, or from another version",
        ),
    ],
)
def test_when_the_model_is_stale_or_its_basis_changed_then_and_only_then_is_it_refitted(folder, change, days, reason):
    change(folder)
    assert night(folder, EARLIER + days * DAY).refits == {FIRST: reason}


def test_when_a_show_is_moved_by_day_then_a_rerun_alerts_once_without_refitting(folder):
    show = biggest_show(folder)
    start = pd.Timestamp(show["start"]) + timedelta(hours=2)
    override(folder, f"event,start\n{show['event_id']},{start.isoformat()}\n")
    done = night(folder, EARLIER + timedelta(hours=6))
    assert done.refits == {FIRST: None}
    assert [alert for alert in done.alerts if show["title"] in alert]
    assert f"has moved from {pd.Timestamp(show['start']):%a}" in (folder / "out" / "briefing.html").read_text()
    assert night(folder, EARLIER + timedelta(hours=7)).alerts == ()


def test_when_a_show_is_in_progress_then_a_rerun_keeps_it(folder):
    show = biggest_show(folder)
    night(folder, pd.Timestamp(show["start"]) + timedelta(hours=1))
    assert show["event_id"] in set(pd.read_csv(folder / "out" / "impacts.csv")["event_id"])


def test_when_counts_come_late_and_are_then_revised_then_kept_forecasts_are_scored_and_rescored(folder):
    counts, scores = folder / FIRST / "counts.csv", folder / "out" / "scores.csv"
    whole = counts.read_text()
    edit(counts, lambda rows: rows[rows["time"] < EARLIER.isoformat()])
    night(folder, EARLIER + 3 * DAY)
    assert pd.read_csv(scores).empty
    counts.write_text(whole)
    night(folder, EARLIER + 5 * DAY)
    first = pd.read_csv(scores)
    assert first["slots"].tolist() == [24] * 5
    edit(counts, lambda rows: rows.assign(count=rows["count"] * (1 + 2 * (rows["time"] >= EARLIER.isoformat()))))
    night(folder, EARLIER + 5 * DAY)
    assert pd.read_csv(scores)["actual"].tolist() == (3 * first["actual"]).tolist()
    assert "too narrow or off centre" in (folder / "out" / "briefing.html").read_text()


def test_when_an_earlier_night_is_replayed_then_it_cannot_use_the_saved_model_and_changes_nothing_later(folder):
    project = load(folder / "letout.toml", folder / "store", [FIRST])
    night(folder)
    before, kept = outputs(folder), issued_forecasts(project)
    replay = night(folder, EARLIER - 3 * DAY)
    assert (replay.refits, replay.alerts) == ({FIRST: "the saved model has seen later days"}, ())
    assert night(folder).refits == {FIRST: None}
    assert outputs(folder) == before
    pd.testing.assert_frame_equal(issued_forecasts(project), kept)


def test_when_one_site_fails_then_the_others_results_are_whole(folder):
    before = pd.read_csv(folder / "out" / "forecast.csv").query("site == @SECOND").reset_index(drop=True)
    (folder / FIRST / "counts.csv").write_text("time,count\n2025-06-01 00:00,-4\n2025-06-01 01:00,4\n")
    (problem,) = night(folder, sites=None).problems
    assert problem.startswith(FIRST)
    assert "counts.csv" in problem
    pd.testing.assert_frame_equal(pd.read_csv(folder / "out" / "forecast.csv"), before)


def test_when_dask_fails_then_no_site_is_blamed(folder):
    runner = Runner()
    runner.problem = "Dask failed"
    done = run(load(folder / "letout.toml", folder / "store", FIRST), EARLIER, folder / "out", runner)
    assert done.problems == ("Dask failed",)
    assert "<strong>This run:</strong> Dask failed" in done.briefing.read_text()


def test_when_every_site_fails_then_the_last_outputs_stay(folder):
    before = outputs(folder)
    (folder / FIRST / "counts.csv").unlink()
    with pytest.raises(InputError, match=r"counts\.csv"):
        night(folder)
    assert outputs(folder) == before


def test_when_a_calendar_file_goes_missing_then_the_run_uses_its_last_good_copy(folder):
    show = biggest_show(folder)
    (folder / FIRST / "events.csv").unlink()
    (problem,) = night(folder).problems
    assert "last good copy" in problem
    assert biggest_show(folder).equals(show)


def test_when_actions_or_failures_change_then_and_only_then_the_webhook_is_told(folder, monkeypatch):
    show = biggest_show(folder)
    with serving({"/hook/s3cr3t": [Answer(status=400), "ok"]}) as server:
        monkeypatch.setenv("HOOK", server.url("/hook/s3cr3t"))
        append(folder / "letout.toml", 'webhook = "${HOOK}"\n')
        night(folder)
        assert server.requests == []
        override(folder, f"event,status\n{show['event_id']},cancelled\n")
        (refused,) = night(folder).problems
        assert (night(folder).problems, night(folder).alerts) == ((), ())
        override(folder, f"event,status\n{show['event_id']},cancelled\n<!channel>,cancelled\n")
        night(folder), night(folder)
    assert "s3cr3t" not in refused
    lost, again, failure = (json.loads(request.body) for request in server.requests)
    assert lost == again
    assert any(line.startswith(f"{small_city().truth[FIRST].site.name}: No longer needed") for line in again["changes"])
    assert show["event_id"] not in {action["event_id"] for action in again["actions"]}
    assert "<!channel>" in failure["failures"][0]["problem"]
    assert "<" not in failure["text"]


@pytest.mark.parametrize("size", [2_000, 1_000_000])
def test_when_the_disk_fills_then_no_output_changes_and_the_next_run_finishes(folder, size):
    before = outputs(folder)
    with files_limited_to(size), pytest.raises((LetoutError, OSError)):
        night(folder, EARLIER + DAY)
    assert outputs(folder) == before
    assert night(folder, EARLIER + DAY).problems == ()


def test_when_two_runs_start_at_once_then_they_take_turns(folder):
    with ThreadPoolExecutor(2) as pool:
        nights = list(pool.map(lambda _: night(folder, NOW), range(2)))
    assert sorted(done.refits[FIRST] is None for done in nights) == [False, True]
    assert [done.problems for done in nights] == [(), ()]


def test_when_the_catalogue_is_from_a_newer_version_then_it_is_refused_untouched(folder):
    path = folder / "store" / "catalogue.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for job in (lambda: night(folder), lambda: events(load(folder / "letout.toml", folder / "store"))):
        with pytest.raises(InputError, match="Upgrade letout"):
            job()
    assert path.read_bytes() == before
