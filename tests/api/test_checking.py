import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support.manual import EXAMPLE, blocks, commands
from support.server import Answer, serving

from letout.api.checking import check
from letout.api.project import load
from letout.api.starter import init
from letout.core.settings import load_settings

NOW = "2025-06-12T04:00"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True))


def checked(folder, setting):
    found = check(load(folder / "letout.toml", folder / "store"), NOW)
    return "\n".join(text for one in found if one.setting == setting for text in (*one.warnings, *one.errors))


def test_when_the_manuals_commands_are_run_then_they_print_what_it_shows(folder, letout):
    done = [letout(*command) for command in commands("inputs")]
    assert [run.returncode for run in done] == [0, 0]
    assert done[1].stdout == blocks("inputs", "text")[0]


def test_when_the_manuals_tables_are_read_then_every_row_is_kept(folder):
    names = ("counts", "events", "weather", "conditions")
    for name, text in zip(names, blocks("inputs", "csv"), strict=True):
        (folder / f"{name}.csv").write_text(text)
    summaries = [found.summary for found in check(load(folder / "letout.toml", folder / "store"), NOW)]
    assert re.search("2 slots of 30 minutes.*2 events.*1 day.*2 conditions", " ".join(summaries))


def test_when_several_inputs_are_bad_then_all_are_reported_with_status_2(folder, letout):
    (folder / "counts.csv").write_text("time,count\n2025-06-01,5\n2025-06-02,6")
    (folder / "events.csv").write_text("start,title\n2025-06-01,A\n2025-06-31,B")
    (folder / "weather.csv").unlink()
    done = letout("check", "--as-of", NOW)
    assert done.returncode == 2
    assert all(text in done.stdout for text in ("needs 14", "events.csv, row 3", "No such file", "1 condition"))
    assert len(done.stderr.splitlines()) == 1


def test_when_a_server_fails_then_the_status_is_3(folder, letout):
    with serving({"/events": Answer("", 404)}) as server:
        config = folder / "letout.toml"
        config.write_text(config.read_text().replace("events.csv", server.url("/events")))
        done = letout("check", "--as-of", NOW)
    assert (done.returncode, "404" in done.stdout) == (3, True)


def test_when_a_counter_faltered_then_its_gaps_dead_days_and_rollover_are_named(folder):
    counts = pd.read_csv(folder / "counts.csv")
    counts.loc[counts["time"].between("2025-05-05", "2025-05-07"), "count"] = 0
    counts.loc[counts["time"] == "2025-04-20 10:00", "count"] = 4294967295
    counts[~counts["time"].str.startswith("2025-05-20") & (counts["time"] < "2025-06-05")].to_csv(folder / "counts.csv")
    said = checked(folder, "counts")
    assert re.search("1 gap .* 1 day from 2025-05-20 00:00", said)
    assert re.search("dead period.* 2 days from 2025-05-0[45]", said)
    assert "at 2025-04-20 10:00 dwarfs" in said
    assert "7 days old" in said


def test_when_listings_look_like_utc_and_miss_the_counts_then_check_warns(folder):
    (folder / "events.csv").write_text("start,title\n2025-06-20 01:00,Late\n2025-06-21 20:00,Fine")
    said = checked(folder, "calendars")
    assert re.search('1 event starting before 06:00.*"Late"', said)
    assert "no listed event falls within the counts" in said


def test_when_no_listing_starts_after_noon_then_check_suspects_a_missing_pm(folder):
    (folder / "events.csv").write_text("date,time,title\n2025-06-20,7:30,A\n2025-06-21,8:00,B")
    assert "pm may be missing" in checked(folder, "calendars")


def test_when_weather_covers_little_then_check_warns(folder):
    (folder / "weather.csv").write_text("time,temp_c\n2025-05-01,12\n2025-05-02,14")
    assert checked(folder, "weather") == "covers 2 of the 71 days that the counts span"


def test_when_init_runs_twice_then_the_first_file_stays(tmp_path, letout):
    assert letout("init", "--timezone", "europe/london").returncode == 0
    again = letout("init")
    assert (again.returncode, "already exists" in again.stderr) == (2, True)
    assert load_settings(tmp_path / "letout.toml").timezone == "Europe/London"


def test_when_every_commented_setting_is_switched_on_then_the_file_is_valid(tmp_path):
    path = init(tmp_path / "letout.toml")
    path.write_text(re.sub(r"(?m)^# ", "", path.read_text()))
    assert load_settings(path).sites["arena"].service.vehicle_load == 60
