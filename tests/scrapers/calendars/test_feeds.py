import pytest
from support.pages import NOW, ZONE, lines
from support.server import serving
from support.sources import fetched, rss

from letout.core.errors import SourceError
from letout.scrapers.calendars.feeds import read_feed

POSTED = "<pubDate>Fri, 01 May 2026 10:00:00 +0000</pubDate>"


def read(text, now=NOW):
    return read_feed(text.encode(), None, ZONE, now)


@pytest.mark.parametrize(
    "item",
    [
        "<title>Bees</title><ev:startdate>2026-05-09T00:00:00Z</ev:startdate>",
        "<title>Bees</title><x:start_date>2026-05-08 20:00:00</x:start_date>",
        "<title>Bees</title><x:dtstart>Sat, 09 May 2026 00:00:00 GMT</x:dtstart>",
        "<title>Bees</title><x:startDate>2026-05-08</x:startDate><x:startHour>8:00 pm</x:startHour>",
        '<title>Bees</title><x:when startTime="2026-05-08T20:00:00-04:00"/>',
        "<title>Bees — Fri May 8, 8:00 PM — The Hall</title>",
        "<title>May 8, 2026 8pm: Bees</title>",
        "<title>Bees</title><description>When: Friday, May 8&lt;br&gt;Time: 8pm</description>",
    ],
)
def test_when_the_start_is_in_a_field_the_title_or_the_text_then_it_is_found(item):
    assert lines(read(rss(item + POSTED)).events) == ["2026-05-08 20:00 Bees"]


def test_when_the_feed_is_atom_then_it_reads_the_same():
    entry = '<entry><title>Bees, May 8, 8pm</title><link href="https://hall.example/1"/><id>one</id></entry>'
    (event,) = read(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>').events
    assert (lines([event]), event.url, event.uid) == (["2026-05-08 20:00 Bees"], "https://hall.example/1", "one")


def test_when_an_item_has_only_its_date_of_posting_then_it_is_no_event():
    feed = read(rss(f"<title>New roof</title><description>Work began on May 4.</description>{POSTED}"))
    assert (feed.events, feed.undated) == ([], [("New roof", None)])


def test_when_an_old_item_has_no_year_then_it_stays_near_its_posting():
    assert lines(read(rss(f"<title>Bees, May 8</title>{POSTED}"), NOW.replace(year=2029)).events) == ["2026-05-08 Bees"]


def test_when_a_feed_is_cut_short_then_it_is_refused():
    with pytest.raises(SourceError, match="cut short"):
        read(rss("<title>Bees, May 8</title>")[:-8])


def test_when_items_are_undated_then_their_own_pages_are_read():
    routes = {
        "/feed": rss("<title>Bees</title><link>/bees</link>", "<title>Owls</title><link>//other.example/</link>"),
        "/bees": "<title>Bees | Hall</title><h1>Bees</h1><p>May 8, doors 7pm, show 8pm</p>",
    }
    with serving(routes) as server:
        routes["/feed"] = routes["/feed"].replace("other.example", f"other.example:{server.server_port}")
        calendar = fetched(server.url("/feed"))
    assert (lines(calendar.events), server.asked("/")) == (["2026-05-08 20:00 Bees"], [])
    assert calendar.notes == ("left out 1 item with no date but that of posting",)
    assert not calendar.would_list(NOW.date())
