"""The examples in the manuals of the nightly run, the catalogue and the simulated city."""

import tomllib

import pytest
from support.manual import blocks, commands
from support.nights import NOW, town, venue
from typer.testing import CliRunner

from letout.api.catalogue import entry_record, events
from letout.cli.main import application
from letout.core.settings.operation import NightlySettings


@pytest.fixture
def project(tmp_path, monkeypatch):
    town(tmp_path, sites=1)
    (tmp_path / "store").rename(tmp_path / ".letout")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["nightly", "catalogue"])
def test_when_a_manuals_examples_are_run_then_each_prints_its_result(project, page, capsys):
    for words in commands(page):
        # Prefect needs a process of its own, so tests/flows runs it. Here only the options are checked.
        done = CliRunner().invoke(application(), words + ["--help"] * (words[0] == "run"))
        assert (done.exit_code, bool(done.stdout)) == (0, True), words
    for code in blocks(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out


def test_when_the_nightly_settings_are_copied_then_they_are_accepted():
    tables = [NightlySettings(**tomllib.loads(text)["nightly"]) for text in blocks("nightly", "toml")]
    assert [(table.days, table.dask) for table in tables] == [(10, None), (7, "local")]


def test_when_the_overrides_are_copied_then_each_title_picks_its_show(tmp_path):
    shows = "2025-06-14 20:00,Synthetic Walrus\n2025-06-15 14:00,Winter Circus\n2025-06-15 19:00,Winter Circus\n"
    (tmp_path / "events.csv").write_text(f"start,title\n{shows}")
    (tmp_path / "overrides.csv").write_text(blocks("catalogue", "csv")[0])
    found = events(venue(tmp_path, calendars="events.csv", overrides="overrides.csv"), NOW)
    records = [entry_record(entry) for entry in found.entries]
    assert [(r["start"][11:16], r["attendance"]) for r in records] == [
        ("21:30", None),
        ("14:00", 9000),
        ("19:00", None),
    ]
    (unknown_id,) = found.problems
    assert "row 3" in unknown_id


def test_when_the_simulations_examples_are_run_then_they_write_a_served_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("simulation", "python")), {})
    assert "http://127.0.0.1" in (tmp_path / "simulated" / "letout.toml").read_text()
