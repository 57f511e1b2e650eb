from dataclasses import replace
from datetime import timedelta

import pytest
from support.browser import PHONE, opened
from support.forecasts import at, forecast_of, show

from letout.analysis.service.planner import plan_service
from letout.report.briefing import (
    Briefing,
    Change,
    Failure,
    RecentHotspot,
    Score,
    StaleSource,
    outlook,
    render_briefing,
)
from letout.report.page import link

NOW = at("2025-06-12T04:00")
TRAM = {"vehicle_load": 100, "headway_minutes": 10, "last_departure": "23:30"}
MARKUP = '</script><img src="x.png" onerror=alert(1)><a href="x">{{7*7}} %{y}'


def planned(*shows, **options):
    forecast = forecast_of(*shows, **{"days": 3, "paths": 100} | options)
    return outlook(forecast, plan_service(forecast))


def written(path, briefing):
    path.write_text(render_briefing(briefing), encoding="utf-8")
    return path


@pytest.fixture(scope="class")
def visit(tmp_path_factory):
    odd = show(MARKUP, "2025-06-13T19:00", url="javascript:alert(1)", venue=MARKUP, sources=(MARKUP,))
    outlooks = [
        planned(show(url="https://example.org/ferries"), odd, service=TRAM),
        replace(planned(show("Derby"), step="1D", name=MARKUP, unit=MARKUP), counts_end=NOW - timedelta(9)),
    ]
    briefing = Briefing(
        NOW,
        outlooks,
        [Change("Quay", f"Moved: {MARKUP}")],
        [Score("Quay", 14, 6.2, 48, 0.61, "The band has been too narrow.")],
        [StaleSource("Quay", "example.org/events", MARKUP, NOW - timedelta(3))],
        [Failure("Dock", "counts.csv: no such file")],
        [RecentHotspot("Quay", NOW - timedelta(hours=6), NOW - timedelta(hours=4), -1234, [(MARKUP, -900)])],
    )
    with opened(written(tmp_path_factory.mktemp("page") / "briefing.html", briefing), now=NOW) as visit:
        visit.draw_charts()
        yield visit


class TestInOneBrowser:
    def test_when_it_is_opened_offline_then_nothing_fails_and_nothing_is_fetched(self, visit):
        assert visit.page.locator(".chart .main-svg .trace").count() >= 7
        assert (visit.errors, visit.requests) == ([], [])

    def test_when_it_is_read_from_the_top_then_the_action_comes_first(self, visit):
        phrases = [
            "Night Ferries",
            "more riders",
            "leaving around 23:00",
            "extra departures as they leave",
            "after the last regular departure (23:30)",
            "Moved:",
            "held 61% of counts",
            "The band has been too narrow.",
            "Dock: counts.csv",
            "last good copy is 3 days old",
            "counts are 9 days old",
            "1,200 fewer than usual",
            "Before Night Ferries",
        ]
        places = [visit.text.index(phrase) for phrase in phrases]
        assert places == sorted(places)

    def test_when_text_holds_markup_then_it_stays_text(self, visit):
        visit.page.evaluate("Plotly.Fx.hover(charts[0], [{curveNumber: charts[0].data.length - 1, pointNumber: 1}])")
        assert MARKUP[:60] in visit.page.locator(".hoverlayer").first.text_content()
        assert MARKUP in visit.page.locator("#actions h3").all_inner_texts()
        assert visit.page.locator("img").count() == 0
        outward = visit.page.locator("a:not([href^='#'])")
        assert [each.get_attribute("href") for each in outward.all()] == ["https://example.org/ferries"]

    def test_when_a_day_is_chosen_then_the_chart_shows_that_service_day(self, visit):
        visit.page.get_by_role("button", name="Fri 13").click()
        assert visit.page.evaluate("charts[0].layout.xaxis.range") == ["2025-06-13T04:00", "2025-06-14T04:00"]

    def test_when_the_next_run_is_overdue_then_the_page_says_so(self, visit):
        assert "out of date" not in visit.text
        visit.page.clock.set_fixed_time(NOW + timedelta(hours=27))
        visit.page.evaluate("checkAge()")
        assert "This briefing is out of date" in visit.text

    def test_when_the_screen_is_a_phones_then_nothing_runs_off_it(self, visit):
        visit.page.set_viewport_size(PHONE)
        assert not visit.scrolls_sideways


@pytest.mark.parametrize("sites", [0, 1])
def test_when_there_is_nothing_to_do_then_the_page_says_why(sites):
    page = render_briefing(Briefing(NOW, [planned()] * sites))
    assert ["No site could be forecast.", "No events are listed in the next 3 days."][sites] in page
    assert page.count("plotly.js v") == sites


def test_when_a_plan_failed_then_the_page_does_not_say_that_service_is_enough():
    failed = outlook(forecast_of(show()), None)
    page = render_briefing(Briefing(NOW, [failed], failures=[Failure("Quay", "the feed expired")]))
    assert "Nothing in what could be planned" in page
    assert "Regular service is enough" not in page


@pytest.mark.parametrize("url", [" JavaScript:alert(1)", "data:text/html,x", "file:///x", "//x.org", "http://[", None])
def test_when_an_address_is_not_a_web_pages_then_there_is_no_link(url):
    assert link("<b>", url) == "&lt;b&gt;"


def test_when_there_are_a_hundred_sites_then_the_page_stays_light_and_searchable(tmp_path):
    one = planned(*(show(f"Show {day}", f"2025-06-{day}T20:00") for day in range(12, 17)), service=TRAM, days=7)
    outlooks = [replace(one, site=one.site.model_copy(update={"name": f"Site {n:03}"})) for n in range(100)]
    path = written(tmp_path / "briefing.html", Briefing(NOW, outlooks))
    assert path.stat().st_size < 9_000_000
    with opened(path, PHONE, now=NOW) as visit:
        assert visit.page.locator(".chart .main-svg").count() == 0
        visit.page.fill("#find", "site 042")
        assert visit.page.locator("#actions .event:visible").count() == 5
        visit.page.locator("#actions .event:visible a").first.click()
        visit.page.locator("#site-43 .chart").scroll_into_view_if_needed()
        visit.page.wait_for_selector("#site-43 .main-svg")
        assert visit.errors == []


def test_when_there_are_routes_then_the_action_says_how_many_run_on_each():
    routes = [{"route": "Tram 1", "share": 0.7}, {"route": "Bus 9", "share": 0.3}]
    found = planned(show(), service={"vehicle_load": 50, "headway_minutes": 10, "routes": routes})
    tram, bus = (sum(d.vehicles for d in found.plan.events[0].departures if d.route == r["route"]) for r in routes)
    assert tram > bus > 0
    assert f"Bus 9: {bus} · Tram 1: {tram}" in render_briefing(Briefing(NOW, [found]))


def test_when_a_daily_site_has_no_service_settings_then_it_is_not_asked_for_a_headway():
    page = render_briefing(Briefing(NOW, [planned(show(), step="1D")]))
    assert "set vehicle_load under" in page
    assert "headway_minutes" not in page


@pytest.mark.parametrize(("start", "tagged"), [("2025-06-13T00:30", True), ("2025-06-13T12:30", False)])
def test_when_an_event_starts_in_the_small_hours_then_it_is_tagged_for_checking(start, tagged):
    assert ("check the listing" in render_briefing(Briefing(NOW, [planned(show(start=start))]))) == tagged


def test_when_a_hotspot_has_many_causes_then_the_small_are_left_out_and_the_same_are_joined():
    hotspot = RecentHotspot("Quay", NOW, NOW, 1000, [("Derby", 500), ("Derby", 450), ("Weather: rain", 50)])
    assert hotspot.main_causes == [("Derby", 950)]
