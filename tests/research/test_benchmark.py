import shutil
from dataclasses import replace
from functools import partial
from hashlib import sha256

import pandas as pd
import pytest
from support.browser import PHONE, opened
from support.server import serving

from letout.api.benchmarking import benchmark, fused_table, paper_project, write_benchmark
from letout.api.frames import from_frames
from letout.api.project import load
from letout.core.errors import InputError, SourceError
from letout.research import entries, paper
from letout.research.ablations import ABLATIONS, Material
from letout.research.fingerprints import fingerprint
from letout.research.runs import Task
from letout.research.splits import choose_split
from letout.simulation.city import simulate_city

CITY = simulate_city(sites=1, days=45, step="2h")
FLAT = """
import pandas as pd
from levels import LEVEL

class Flat:
    name = "<b>flat</b>"

    def fit(self, known):
        pass

    def predict(self, known, slots):
        assert known.counts.values.index[-1] < slots[0]
        return pd.DataFrame(LEVEL, slots, ["mean", "q10", "q50", "q90"])

class Broken(Flat):
    name = "broken"

    def fit(self, known):
        1 / 0
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    return load(CITY.write(folder), folder / "store")


@pytest.fixture
def own(tmp_path):
    (tmp_path / "levels.py").write_text("LEVEL = 100.0\n")
    (tmp_path / "mine.py").write_text(FLAT)
    return tmp_path / "mine.py"


def test_when_a_model_is_named_on_the_command_line_then_it_is_ranked_and_a_broken_one_reported(letout, project, own):
    config = project.sites[0].counts.parent.parent / "letout.toml"
    models = "seasonal-naive,mine.py:Flat,mine.py:Broken"
    done = letout("benchmark", "-c", config, "--store", project.store.path, "--protocol", "nightly", "--model", models)
    assert done.returncode == 3, done.stderr
    assert "broken: failed: ZeroDivisionError" in done.stdout and "mine.py, line" in done.stdout
    board = pd.read_csv(own.parent / "out" / "leaderboard.csv").set_index("model")
    assert set(board.index) == {"seasonal-naive", "<b>flat</b>"}
    assert (board["memory_mb"] > 10).all() and board["event_pinball"].is_monotonic_increasing
    with opened(own.parent / "out" / "leaderboard.html", PHONE) as visit:
        visit.draw_charts()
        assert "<b>flat</b>" in visit.text and "ZeroDivisionError" in visit.text
        assert not visit.errors and not visit.scrolls_sideways


def test_when_a_class_is_passed_from_python_then_a_rerun_comes_from_the_cache(project, tmp_path, monkeypatch):
    class Mean:
        def fit(self, known):
            self.level = known.counts.values.mean()

        def predict(self, known, slots):
            return pd.DataFrame(self.level, slots, ["mean", "q10", "q50", "q90"])

    monkeypatch.setattr(entries, "ENTRIES", [replace(e, needs="no_such_module") for e in entries.ENTRIES])
    run = partial(benchmark, project, [Mean, "prophet"], protocols=["daily"], first_day="2025-06-05")
    first, again = run(), run()
    assert (first.leaderboard["cached"].tolist(), again.leaderboard["cached"].tolist()) == ([False], [True])
    assert again.leaderboard["mae"].equals(first.leaderboard["mae"]) and again.leaderboard["slots"].item() == 7
    assert again.skipped == ('prophet: skipped, as no_such_module is not installed: pip install "letout[peers]"',)
    assert all(path.exists() for path in write_benchmark(again, tmp_path))


def task_of(project, **options):
    material = Material(project.settings, project.sites[0], project.store, CITY.now)
    return Task(material, "nightly", choose_split("site", material.whole.counts), **options)


def test_when_code_data_or_settings_change_then_no_old_result_is_used(project, own, tmp_path):
    (entry,), everything = entries.choose_entries([f"{own}:Flat"]), ABLATIONS["all"].inputs
    keys = [fingerprint(task_of(project), entry, everything)]
    assert fingerprint(task_of(project), entry, everything) == keys[0]
    keys.append(fingerprint(task_of(project, lead=2), entry, everything))
    keys.append(fingerprint(task_of(project, seed=1), entry, everything))
    keys.append(fingerprint(task_of(project), entry, ABLATIONS["times"].inputs))
    counts = tmp_path / "counts.csv"
    pd.read_csv(project.sites[0].counts).replace({"count": {100: 101, 20: 21}}).to_csv(counts, index=False)
    recounted = replace(project, sites=(project.sites[0].model_copy(update={"counts": counts}),))
    keys.append(fingerprint(task_of(recounted), entry, everything))
    (tmp_path / "levels.py").write_text("LEVEL = 50.0\n")
    keys.append(fingerprint(task_of(project), entry, everything))
    assert len(set(keys)) == len(keys)


def test_when_posts_are_left_out_then_what_only_they_told_is_unknown(project):
    material = task_of(project).material
    without, whole = (
        " ".join(e.title for e in material.history(ABLATIONS[name].inputs).calendar_at(CITY.now).events if e.goes_ahead)
        for name in ("text", "all")
    )
    assert "Llamas" in whole and "Llamas" not in without
    assert sum(title.count("Accordion") for title in (without, whole)) == without.count("Accordion") == 1


def test_when_merging_drops_a_listed_start_then_its_slots_are_still_scored(project, tmp_path):
    rows = ("06-07 00:00,Cup final,", "06-07 19:00,Cup final,", "06-08 19:00,Quiz,cancelled")
    (tmp_path / "events.csv").write_text("start,title,status\n" + "".join(f"2025-{row}\n" for row in rows))
    settings = f'timezone = "America/New_York"\n[sites.cup]\ncounts = "{project.sites[0].counts.as_posix()}"\n'
    (tmp_path / "letout.toml").write_text(f'{settings}calendars = ["events.csv"]\n')
    material = task_of(load(tmp_path / "letout.toml", project.store.path)).material
    assert sum(event.goes_ahead for event in material.whole.calendar_at(CITY.now).events) == 1
    assert {f"{e.start:%d %H}" for e in material.scored_events if e.goes_ahead} == {"07 00", "07 19"}


def test_when_the_fused_table_is_exported_then_its_splits_follow_in_time(project):
    table = fused_table(project, first_day="2025-06-05")
    spans = table.groupby("split")["time"].agg(["min", "max"]).loc[["train", "validation", "test"]]
    assert spans.stack().is_monotonic_increasing and table["time"].is_unique
    assert spans.loc["test"].tolist() == [pd.Timestamp("2025-06-05 04:00"), pd.Timestamp("2025-06-12 02:00")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["profit"]}, 'unknown model "profit"'),
        ({"models": ["nowhere.py:Model"]}, "cannot be loaded"),
        ({"protocols": ["weekly"]}, "choose from nightly, daily"),
        ({"ablations": ["words"]}, "unknown ablation"),
        ({"first_day": "2031-01-01"}, "its counts run from 2025-04-28"),
        ({"validate_from": "2025-06-11"}, "must begin in that order"),
    ],
)
def test_when_an_option_is_wrong_then_the_message_names_the_fix(project, options, message):
    with pytest.raises(InputError, match=message):
        benchmark(project, **options)


def test_when_a_project_is_made_of_frames_then_the_message_says_to_save_them(project):
    with pytest.raises(InputError, match="save the tables"):
        benchmark(from_frames(pd.read_csv(project.sites[0].counts), timezone="America/New_York"))


def test_when_files_are_downloaded_then_each_is_checked_and_fetched_once(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "FILES", {"a.csv": ("owner/repo/commit", sha256(b"right").hexdigest())})
    with serving({"/owner/repo/commit/a.csv": ["tampered", "right"]}) as server:
        with pytest.raises(SourceError, match="checksum"):
            paper.download(tmp_path, server.url(""))
        assert not (tmp_path / "a.csv").exists()
        for _ in range(2):
            assert (paper.download(tmp_path, server.url("")) / "a.csv").read_text() == "right"
        assert len(server.requests) == 2


def test_when_a_file_of_the_paper_was_edited_then_it_is_refused(real_data, tmp_path):
    shutil.copytree(real_data / "paper", tmp_path / "paper", copy_function=shutil.copyfile)
    (tmp_path / "paper" / paper.WEATHER).write_text("date\n")
    with pytest.raises(InputError, match="differs from the published file"):
        paper_project(tmp_path, tmp_path / "store")


def test_when_the_papers_task_is_run_then_the_lags_only_figures_reproduce(real_data, tmp_path):
    project = paper_project(real_data / "paper", tmp_path)
    # The regression reads no events, and embedding them would take most of the test's time.
    eventless = replace(project, sites=tuple(site.model_copy(update={"calendars": ()}) for site in project.sites))
    board = benchmark(eventless, ["lags-regression"], protocols=["daily"]).leaderboard
    assert board["slots"].tolist() == [170, 535]
    assert board["mae"].round(3).tolist() == board["published_mae"].tolist() == [198.063, 119.619]
