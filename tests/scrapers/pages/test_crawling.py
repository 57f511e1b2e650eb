"""Crawls of a site held in a dict. The HTTP client has its own tests."""

import pytest
from support.pages import NOW, URL, ZONE, lines, page

from letout.core.errors import SourceError
from letout.core.records import Event
from letout.scrapers.pages import crawl


def card(title, when):
    return f'<div class="event"><h3><a href="/event/{title.lower()}">{title}</a></h3><p>{when}</p></div>'


def own_page(title, when):
    return f"<title>{title} | Hall</title><h1>{title}</h1>{when}"


def crawled(first, pages, **options):
    asked = []

    def fetch(url):
        asked.append(url.removeprefix("https://hall.example"))
        if asked[-1] not in pages:
            raise SourceError("404")
        return pages[asked[-1]], url

    return crawl(first, URL, ZONE, NOW, fetch=fetch, **options), asked


def numbered(count):
    return {
        f"/p{n}": card(f"Act{n}", f"June {n}, 8pm") + f'<a href="/p{n % count + 1}">Next »</a>'
        for n in range(1, count + 1)
    }


FIRST = card("Bees", "May 8, 8pm") + '<a rel="next" href="/p1">2</a>'


def test_when_next_links_go_in_a_circle_then_each_page_is_read_once():
    result, asked = crawled(FIRST, numbered(3))
    assert (len(result.events), result.partial, asked) == (4, False, ["/p1", "/p2", "/p3"])


def test_when_the_budget_runs_out_then_the_result_is_partial():
    result, asked = crawled(FIRST, numbered(9), budget=3)
    assert (len(result.events), result.partial, len(asked)) == (3, True, 2)
    assert "max_pages" in result.notes[0]


def test_when_a_further_page_fails_then_the_result_is_partial():
    result, _ = crawled(FIRST, {})
    assert (lines(result.events), result.partial) == (["2026-05-08 20:00 Bees"], True)


def test_when_a_further_page_is_only_a_script_then_the_result_is_partial():
    assert crawled(FIRST, {"/p1": "<p>Checking your browser</p><script></script>"})[0].partial


def test_when_empty_months_go_on_for_ever_then_the_crawl_stops_whole():
    result, asked = crawled(FIRST, {f"/p{n}": f'<a href="/p{n + 1}">Next month</a>' for n in range(99)})
    assert (len(asked), result.partial) == (3, False)


def test_when_a_link_leaves_the_site_then_it_is_not_followed():
    body = card("Bees", "May 8").replace("/event", "https://other.example") + '<a href="//other.example/2">Next</a>'
    assert crawled(body, {})[1] == []


def test_when_coming_events_lack_times_then_their_own_pages_give_them():
    pages = {
        "/event/bees": own_page("Bees", "<p>May 8, doors 7pm, show 8pm</p>"),
        "/event/salt": own_page("Salt", "<ul><li>May 9, 7pm</li><li>May 10, 2pm</li></ul>"),
    }
    first = card("Past", "April 20") + card("Bees", "May 8") + card("Salt", "May 9-10") + card("Owls", "May 11, 9pm")
    result, asked = crawled(first, pages)
    assert asked == list(pages)
    assert lines(result.events) == [
        "2026-04-20 Past",
        "2026-05-08 20:00 Bees",
        "2026-05-09 19:00 Salt",
        "2026-05-10 14:00 Salt",
        "2026-05-11 21:00 Owls",
    ]


def test_when_the_budget_leaves_only_times_unread_then_the_result_is_whole():
    result, _ = crawled(card("Bees", "May 8") + card("Owls", "May 9"), {}, budget=1)
    assert (len(result.events), result.partial) == (2, False)
    assert "2 later events lack a time" in result.notes[0]


def test_when_a_list_shows_only_posters_then_events_come_from_their_pages():
    first = '<a href="/event/bees"><img src="b.png"></a><a href="/events/category/jazz">Jazz</a>'
    result, _ = crawled(first, {"/event/bees": own_page("Bees", "<p>May 8, 8pm</p>")})
    assert (lines(result.events), result.partial) == (["2026-05-08 20:00 Bees"], False)


def test_when_a_feed_is_advertised_then_it_joins_the_page():
    head = '<link rel="alternate" type="text/calendar" href="webcal://hall.example/all.ics">'
    feed = [Event("Bees", NOW.replace(day=8, hour=20), uid="b"), Event("Owls", NOW.replace(day=9, hour=20))]
    result, asked = crawled(head + card("Bees", "May 8"), {}, read_feed={"https://hall.example/all.ics": feed}.get)
    assert (lines(result.events), asked) == (["2026-05-08 20:00 Bees", "2026-05-09 20:00 Owls"], [])
    assert (result.events[0].uid, result.events[0].url) == ("b", "https://hall.example/event/bees")


def test_when_each_event_has_a_calendar_file_then_none_is_taken_for_a_feed():
    assert page('<a href="/1.ics">Add</a><a href="/2.ics">Add</a>').feeds == []


def test_when_a_google_calendar_is_framed_then_its_feed_is_offered():
    read = page('<iframe src="https://calendar.google.com/calendar/embed?src=hall%40hall.example"></iframe>')
    assert read.feeds == ["https://calendar.google.com/calendar/ical/hall%40hall.example/public/basic.ics"]


def test_when_javascript_fills_the_page_then_the_message_says_so():
    with pytest.raises(SourceError, match="JavaScript"):
        crawled('<div id="root"></div><script src="/app.js"></script>', {})


def test_when_the_page_says_nothing_is_on_then_it_is_an_empty_calendar():
    result, _ = crawled('<p>There are no upcoming events.</p><script src="/app.js"></script>', {})
    assert (result.events, result.partial) == ([], False)


def test_when_there_is_nothing_to_fetch_with_then_no_link_is_followed():
    assert lines(crawl(FIRST, None, ZONE, NOW, fetch=None).events) == ["2026-05-08 20:00 Bees"]
