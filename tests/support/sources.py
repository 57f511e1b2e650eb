"""Small calendars written for the tests, and a client that knows only loopback and does not wait."""

from dataclasses import replace

from support.pages import NOW, ZONE

from letout.core.settings.sources import CalendarSource
from letout.scrapers.calendars import fetch_calendar
from letout.scrapers.web import Client, Limits, Network

KEY = "Zq7Xw2Lk9Vb4Nm6T"
QUICK = Limits(backoff_s=0, interval_s=0, private_interval_s=0)
# The tests' "public" servers listen on the first address, and their private ones on the second.
PUBLIC, PRIVATE = "127.0.0.1", "127.0.0.2"


def loopback(host):
    return [host if host in (PUBLIC, PRIVATE) else PRIVATE if host.endswith(".internal") else PUBLIC]


def unknown(host):
    raise OSError(host)


def client(cache=None, resolve=loopback, **limits):
    return Client(cache, replace(QUICK, **limits), Network(resolve, PUBLIC.__eq__))


def fetched(location, using=None, site=None, **options):
    return fetch_calendar(CalendarSource(url=str(location), **options), ZONE, NOW, using or client(), site)


def entry(*lines, title="Bees", uid="a"):
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{title}", *lines, "END:VEVENT"])


def ical(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def rss(*items):
    spaces = 'xmlns:ev="http://purl.org/rss/1.0/modules/event/" xmlns:x="https://hall.example/x"'
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0" {spaces}><channel><title>Hall</title>{body}</channel></rss>'


def ticketmaster_event(number, start="2026-05-09T00:00:00Z", **more):
    return {"id": f"t{number}", "name": f"Act {number}", "dates": {"start": {"dateTime": start}}, **more}


def ticketmaster_page(events, number=0, size=199, total=None):
    total = len(events) if total is None else total
    page = {"size": size, "number": number, "totalElements": total, "totalPages": -(-total // size)}
    return {"page": page} | ({"_embedded": {"events": events}} if events else {})


def seatgeek_event(number, **more):
    times = {"datetime_utc": "2026-05-09T00:00:00", "datetime_local": "2026-05-08T20:00:00"}
    return {"id": number, "title": f"Act {number}", **times, **more}


def mlb_game(number, away="Owls", home="Bees", venue="Hive Park", **more):
    return {
        "gamePk": number,
        "gameDate": f"2026-05-{number:02}T23:05:00Z",
        "officialDate": f"2026-05-{number:02}",
        "status": {"detailedState": "Scheduled"},
        "teams": {"away": {"team": {"name": away}}, "home": {"team": {"name": home}}},
        "venue": {"name": venue},
        **more,
    }


ONE_SHOW = ical(entry("DTSTART:20260508T200000"))
