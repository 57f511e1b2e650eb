import json
from datetime import timedelta
from functools import cache

import pandas as pd
import pytest
from support.browser import PHONE, opened
from support.manual import blocks, commands

from letout.api.explaining import explain, hotspot_table, write_explanations
from letout.api.frames import from_frames
from letout.api.nightly import run
from letout.api.project import load
from letout.core.errors import InputError
from letout.simulation.city import simulate_city

NOW = "2025-06-12T04:00"
TITLE = '=HYPERLINK("x") <img src=x onerror=alert(1)> </script> %{y}'
POST = "Huge queue <script>alert(2)</script>"
SETTINGS = """timezone = "America/New_York"
[sites.quay]
counts = "counts.csv"
capacity = 400
posts = ["posts.jsonl"]
"""


@cache
def quiet_counts():
    """A simulated site with its events taken out, and two crowds put in."""
    city = simulate_city(3, sites=1, days=60)
    counts = city.truth[city.sites[0]].slots["habitual"].round()[: city.now].rename("count")
    counts["2025-06-04 22:00":"2025-06-04 23:00"] += [150, 400, 150]
    counts["2025-06-09 22:00":"2025-06-09 23:00"] += [100, 200, 100]
    return counts


@pytest.fixture
def folder(tmp_path):
    quiet_counts().to_csv(tmp_path / "counts.csv")
    (tmp_path / "posts.jsonl").write_text(json.dumps({"id": "1", "created_at": "2025-06-09T22:10:00", "text": POST}))
    (tmp_path / "letout.toml").write_text(SETTINGS)
    return tmp_path


def project(folder):
    return load(folder / "letout.toml", folder / "store")


def add_event(folder, title):
    pd.DataFrame({"start": ["2025-06-04 19:30"], "title": [title]}).to_csv(folder / "added.csv", index=False)
    (folder / "letout.toml").write_text(SETTINGS + 'added_events = "added.csv"\n')


def test_the_command_writes_hotspots_whose_causes_add_up(letout, folder):
    done = letout(*commands("explain")[0])
    assert done.returncode == 0, done.stderr
    assert "quay: 2 surges, 2 with a cause still to find" in done.stdout
    assert POST in done.stdout
    hotspots, causes = (pd.read_csv(folder / "out" / name) for name in ("hotspots.csv", "causes.csv"))
    assert list(hotspots)[:7] == ["hotspot_id", "site", "start", "end", "observed", "habitual", "excess"]
    assert list(causes) == ["hotspot_id", "kind", "event_id", "label", "amount", "low", "high"]
    first = hotspots.iloc[0]
    assert first["start"] <= "2025-06-04T22:00:00-04:00" < "2025-06-04T23:00:00-04:00" < first["end"]
    assert (first["minutes_over_capacity"], list(hotspots["lower_bound"])) == (30, [True, False])
    totals = causes.groupby("hotspot_id")["amount"].sum()
    assert list(totals[hotspots["hotspot_id"]]) == pytest.approx(list(hotspots["excess"]))


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (("2025-06-05", "2025-06-01"), "is before the first"),
        (("June", "2025-06-01"), "is not a time"),
        (("2026-01-01", "2026-01-05"), "nothing was counted .* to 2025-06-12"),
        (("2025-06-04", "2025-06-05", "2025-06-01"), "known on 2025-06-01"),
        (("2025-04-14", "2025-04-15", "2025-04-20"), "only 7 days of counts"),
    ],
)
def test_days_that_cannot_be_explained_are_refused(folder, days, message):
    with pytest.raises(InputError, match=message):
        explain(project(folder), *days)


def test_an_added_event_explains_its_hotspot_but_was_not_known_before(folder):
    add_event(folder, "Harbour Lights")
    (found,) = explain(project(folder), "2025-06-04", "2025-06-04", NOW)
    cause = found.hotspots[0].causes[0]
    assert (cause.kind, cause.label) == ("event", "Harbour Lights")
    assert cause.amount == pytest.approx(700, rel=0.15)
    history = project(folder).history(found.site, found.hotspots[0].start + timedelta(days=9))
    assert not history.known_at(found.hotspots[0].start - timedelta(hours=6)).calendar.events


def test_the_manuals_conditions_and_script_work(folder, monkeypatch, capsys):
    add_event(folder, "Harbour Lights")
    (folder / "conditions.csv").write_text(blocks("explain", "csv")[0])
    (folder / "letout.toml").write_text(SETTINGS + blocks("explain", "toml")[0].split("\n", 1)[1])
    monkeypatch.chdir(folder)
    exec(blocks("explain", "python")[0], {})
    assert "[('Subway closed', " in capsys.readouterr().out


def test_a_daily_series_gives_days_and_a_quiet_one_gives_headers(tmp_path):
    daily = quiet_counts()[:"2025-06-11"].resample("D").sum().tz_localize(None)
    daily["2025-06-04"] *= 2
    days = from_frames(daily, timezone="America/New_York")
    write_explanations(explain(days, "2025-06-04", "2025-06-04"), tmp_path)
    assert (
        (tmp_path / "hotspots.csv").read_text().splitlines()[1].startswith("site-20250604,site,2025-06-04,2025-06-05,")
    )
    quiet = explain(days, "2025-05-20", "2025-05-21")
    assert hotspot_table(quiet).empty
    write_explanations(quiet, tmp_path)
    assert pd.read_csv(tmp_path / "causes.csv").empty
    assert "No unusual demand" in (tmp_path / "explanation.html").read_text(encoding="utf-8")


def test_the_nightly_run_explains_the_last_week_as_the_command_does(folder):
    run(project(folder), NOW, folder / "night")
    written = write_explanations(explain(project(folder), "2025-06-05", "2025-06-11", NOW), folder / "out")
    assert all(path.read_bytes() == (folder / "night" / path.name).read_bytes() for path in written)
    assert len(pd.read_csv(written[0])) == 1
    assert "Unusual demand lately" in (folder / "night" / "briefing.html").read_text(encoding="utf-8")


def test_the_page_works_offline_on_a_phone_and_outside_text_stays_text(folder):
    add_event(folder, TITLE)
    _, causes, page = write_explanations(explain(project(folder), "2025-06-01", "2025-06-11", NOW), folder / "out")
    title = pd.read_csv(causes)["label"][0]
    assert title.startswith("'=HYPERLINK")
    with opened(page, PHONE) as visit:
        assert visit.draw_charts() == 3
        assert title[1:] in visit.text
        assert POST in visit.text
        assert "At least 700 more people than usual" in visit.text
        assert not visit.scrolls_sideways
        visit.page.locator(".timeline .bars .point path").last.click(force=True)
        visit.page.wait_for_selector("#hotspot-2:target")
        visit.page.locator("#hotspot-1 .nsewdrag").hover(force=True)
        visit.page.wait_for_selector("#hotspot-1 .hoverlayer :text('HYPERLINK')")
        assert visit.page.locator("img").count() == 0
        assert (visit.errors, visit.requests) == ([], [])
