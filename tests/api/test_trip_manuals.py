import pytest
from support.manual import blocks, commands

from letout.simulation.trips import write_taxi_month
from letout.simulation.zones import simulate_zones


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "trips").mkdir()
    write_taxi_month(tmp_path / "trips/yellow_tripdata_2015-01.csv", 400)
    simulate_zones(side=3, days=3).write(tmp_path, unmeasured=("5",))
    return tmp_path


@pytest.mark.parametrize(
    ("page", "written"),
    [("trips", "counts.csv"), ("patterns", "patterns.html"), ("infill", "infill_scores.csv")],
)
def test_the_commands_that_a_page_shows_work(folder, letout, page, written):
    if page == "trips":
        (folder / "letout.toml").write_text(blocks(page, "toml")[0])
    for command in commands(page):
        done = letout(*command)
        assert (done.returncode, done.stderr) == (0, "")
    assert (folder / "out" / written).stat().st_size


def test_a_site_can_name_trip_files_as_the_page_shows(folder, letout):
    (folder / "letout.toml").write_text(blocks("trips", "toml")[1])
    assert letout("check").returncode == 0
    assert "1 unchanged since last counted" in letout("count").stdout
