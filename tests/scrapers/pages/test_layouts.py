"""The same three events, in the layouts of common platforms and of plain sites."""

import calendar
from datetime import datetime

import pytest
from support.pages import listed, page

EVENTS = [
    ("Marsh Lanterns", datetime(2026, 5, 8, 20, 0)),
    ("Copper Owls", datetime(2026, 5, 8, 22, 30)),
    ("Glass Harbour Trio", datetime(2026, 6, 13, 19, 30)),
]
EXPECTED = [f"{start:%Y-%m-%d %H:%M} {title}" for title, start in EVENTS]
SITE = """<header><h1><a href="/">Tern Hall</a></h1><nav><a href="/gala">Gala May 30</a></nav></header>
<main><h2>Upcoming events</h2><p>Our box office opens at 10am.</p>{}</main>
<footer><p>Open daily 9am-5pm. Updated April 2, 2026. Next members' night: June 3, 7pm</p></footer>"""

# Each is the element around the list, then one event: t is its title and d its start.
LAYOUTS = {
    "wordpress events calendar": (
        "div",
        """<div class="tribe-events-calendar-list__event-row"><div class="event-date-tag"><time datetime="{d:%F}">
        <span>{d:%a}</span><span>{d.day}</span></time></div><article class="post-1 category-music"><header>
        <div><time datetime="{d:%F}"><span class="tribe-event-date-start">{d:%B} {d.day} @ {d:%I:%M %p}</span> -
        <span>11:45 pm</span></time></div><h3><a href="/e">{t}</a></h3><address><span class="event-venue-title">
        Tern Hall</span></address></header><p>Formed on March 3, 2011, they return.</p></article></div>""",
    ),
    "wordpress events manager": (
        "ul",
        '<li><a href="/e">{t}</a><ul><li>{d:%m/%d/%Y} - {d:%I:%M %p}</li><li>Dover</li></ul></li>',
    ),
    "modern events calendar": (
        "div",
        """<article><div class="mec-event-date"><span>{d:%d %b}</span></div><div class="mec-time-details">
        <span class="mec-start-time">{d:%I:%M %p}</span> - <span class="mec-end-time">11:45 pm</span></div>
        <h4 class="mec-event-title"><a href="/e">{t}</a></h4><a href="/e">View Detail</a></article>""",
    ),
    "eventon": (
        "div",
        """<div class="eventon_list_event"><p><a><span class="evcal_cblock"><em class="date">{d:%d}</em><em
        class="month">{d:%b}</em><em class="time">{d:%I:%M %p}</em></span><span class="evcal_desc"><span
        class="evcal_event_title">{t}</span><span class="evcal_event_subtitle">on tour</span></span></a></p></div>""",
    ),
    "squarespace": (
        "div",
        """<article class="eventlist-event"><a href="/e"><div>{d:%b}</div><div>{d.day}</div></a><h1><a href="/e">{t}</a>
        </h1><ul><li><time datetime="{d:%F}">{d:%A, %B %d, %Y}</time></li><li><span><time datetime="{d:%F}">{d:%I:%M %p}
        </time><span></span><time datetime="{d:%F}">11:45 PM</time></span></li><li><a href="/g">Google Calendar</a></li>
        </ul></article>""",
    ),
    "ticketweb": (
        "div",
        """<div class="tw-section"><div class="tw-prefix">Tern Presents</div><div class="tw-date-time">
        <span class="tw-day-of-week">{d:%a}</span> <span class="tw-event-date">{d.month}.{d.day}</span></div>
        <div class="tw-name"><a href="/e">{t}</a></div><div class="tw-attractions">with <span>Opener</span></div>
        <span>Doors: 6:00 pm</span> / <span>Show: {d:%I:%M %p}</span><span class="tw-price">$20.00</span></div>""",
    ),
    "etix": (
        "div",
        """<div class="rhpSingleEvent"><a href="/e"><img alt="{t}"><div id="eventDate">{d:%a, %b %d}</div></a>
        <div class="eventTagLine">Spring Tour</div><a href="/e"><h2>{t}</h2></a><h4 id="evSubHead">Opener</h4>
        <div>Ages 18 and up</div><div><span>Doors: 6 pm // Show: {d:%I:%M %p}</span></div>
        <div>$15 to $20</div></div>""",
    ),
    "see tickets": (
        "div",
        """<div><p class="header">Tern Presents:</p><p class="title"><a href="/e">{t}</a></p>
        <p class="date">{d:%a %b %d}</p>
        <p class="doortime-showtime">Doors at <span>6:00PM</span> / Show at <span>{d:%I:%M%p}</span></p>
        <p class="venue">at Tern Hall</p><p><span>21+</span>, <span>$12.00-$15.00</span></p></div>""",
    ),
    "carbonhouse arena": (
        "div",
        """<div class="eventItem"><div class="date"><span><span>{d:%b} </span><span>{d:%d}</span><span>, {d:%Y}</span>
        <span> / {d:%A}</span></span></div><h3 class="title"><a href="/e">{t}</a></h3>
        <h4 class="tagline">World Tour</h4>
        <h5 class="time">Event Starts <span class="start">{d:%I:%M %p}</span></h5><div>On Sale <span>May 2 at 10:00 AM
        </span></div><a href="/t">Buy Tickets</a></div>""",
    ),
    "drupal view": (
        "div",
        """<div class="views-row"><div class="views-field views-field-field-type"><div>Music</div></div>
        <div class="views-field views-field-title"><span><a href="/e">{t}</a></span></div><div
        class="views-field-field-date"><time datetime="{d:%FT%T}Z">{d:%a, %m/%d/%Y - %H:%M}</time></div></div>""",
    ),
    "utility classes": (
        "div",
        """<a href="/e" class="flex"><div class="text-sm">{d:%a} · {d:%b} {d.day} · {d:%I:%M %p}</div>
        <div class="text-xl font-bold">{t}</div><div class="text-sm">Tern Hall</div></a>""",
    ),
    "room above an unmarked title": (
        "div",
        "<div><div>Main Room</div><div>{t}</div><div>{d:%B %d}</div><div>{d:%I:%M %p}</div></div>",
    ),
    "day, month and year in boxes": (
        "div",
        "<div><div><div>{d:%a}</div><div>{d:%d}</div><div>{d:%b}</div>"
        "<div>{d:%Y}</div></div><h3>{t}</h3><p>{d:%H:%M}</p></div>",
    ),
    "weekday between month and day": (
        "div",
        "<div><div><div>{d:%b}</div><div>{d:%a}</div><div>{d:%d}</div></div><h3>{t}</h3><p>{d:%I:%M%p}</p></div>",
    ),
    "weekday between day and month": (
        "div",
        "<div><div><div>{d:%d}</div><div>{d:%a}</div><div>{d:%b}</div></div><h3>{t}</h3><p>{d:%I:%M%p}</p></div>",
    ),
    "month and day in digits, in boxes": (
        "div",
        """<div><div class="date"><div>{d:%m}</div><div>.</div><div>{d:%d}</div></div><h3>{t}</h3>
        <p>{d:%I:%M%p}</p></div>""",
    ),
    "links of spans": (
        "div",
        '<a href="/e"><span>{d:%b %d}</span><span>{t}</span><span>Dover</span><span>{d:%I:%M%p}</span></a>',
    ),
    "links in a row": ("div", '<a href="/e">{d:%b %d} {t} {d:%I:%M%p}</a> '),
    "promoter's list": (
        "div",
        """<div class="entry"><div class="info"><div class="title"><h5 class="accent">Tern Live</h5>
        <h3><a href="/e">{t}</a></h3><h4 class="supporting">Opener</h4></div><div class="date-time-container">
        <span class="date"><i class="fa"></i>{d:%a, %b %d, %Y}</span><span class="time">Show {d:%I:%M
        %p}</span></div></div></div>""",
    ),
    "title in the card's footer": (
        "div",
        '<div class="tile"><header><h3>{t}</h3></header><footer>{d:%b %d}, {d:%I:%M%p}</footer></div>',
    ),
    "site builder": (
        "ul",
        """<li><div><div><a href="/e">{t}</a></div><div>{d:%a, %b %d}</div><div>Dover</div></div>
        <div><div>{d:%b %d, %Y, %I:%M %p} – 11:45 PM</div>
        <div>Dover, 12 High St, Dover, DE 19901, USA</div></div><a href="/e">RSVP</a></li>""",
    ),
    "category heading over the title": (
        "div",
        "<div><h2>Music</h2><h3><a href='/e'>{t}</a></h3><p>{d:%b %d} {d:%I:%M%p}</p></div>",
    ),
    "digits and a bullet": ("div", "<div><p>{d:%m}/{d:%d} • {d:%I:%M%p}</p><h3>{t}</h3></div>"),
    "weekday and digits": ("div", "<div><p>{d:%a} {d:%m}-{d:%d}</p><h3>{t}</h3><p>{d:%I:%M%p}</p></div>"),
    "run together": (
        "div",
        "<div><div><b>{d:%a}</b><b>{d:%b}</b><b>{d:%d}</b></div><h3>{t}</h3><p>{d:%I:%M%p}</p></div>",
    ),
    "a time in the blurb": (
        "div",
        """<div><h3>{t}</h3><p>{d:%b %d} {d:%I:%M%p}</p><p>The bar serves food until late,
        and the warm-up music starts at 5pm in the garden for those who like to come early and sit by the
        water.</p></div>""",
    ),
    "a menu of months": (
        "div",
        "<div><ul><li>May</li><li>June</li></ul><h3>{t}</h3><p>{d:%d %b} {d:%I:%M%p}</p></div>",
    ),
    "preformatted": ("pre", "{d:%d %b %y} - {t}  {d:%H:%M}\n"),
    "british": ("ul", "<li><h3>{t}</h3><p>{d:%A} {d.day}th {d:%B %Y}, {d:%I.%M%p}</p><p>£12.50</p></li>"),
    "only attributes": ("div", '<div data-date="{d:%FT%T}"><h3>{t}</h3><a href="/t">Tickets</a></div>'),
    "only a poster": ("div", '<div><a href="/e"><img alt="{t}"></a><p>{d:%b %d}, {d:%I:%M%p}</p></div>'),
    "date in the heading": ("div", "<div><h3>{d:%A, %B %d}</h3><p><b>{t}</b></p><p>{d:%I:%M%p}, $10</p></div>"),
    "date and title in one heading": ("div", "<h3>{d:%b %d}: {t}</h3><p>Music at {d:%I:%M%p}. Bring a friend.</p>"),
    "flat, title first": ("div", "<h3>{t}</h3><p>{d:%B %d, %Y}</p><p>{d:%I:%M %p}</p><p>A fine night out.</p>"),
    "flat, date first": ("div", "<p>{d:%B %d, %Y}</p><h3>{t}</h3><p>{d:%I:%M %p}</p><p>A fine night out.</p>"),
    "flat, time on top": ("div", "<h3>{t}</h3><p>{d:%I:%M %p}</p><p>{d:%B %d, %Y}</p><hr>"),
    "definition list": ("dl", "<dt>{d:%d %B %Y}</dt><dd>{t}, {d:%H:%M}</dd>"),
    "one line each": ("p", "{d:%a} {d.month}/{d.day} - {t} - {d:%I:%M%p} $10<br>"),
    "bold date in a line": ("div", "<p><strong>{d:%B} {d.day}<sup>th</sup></strong> {t} ({d:%I:%M %p})</p>"),
    "line breaks, date first": ("p", "<b>{d:%A %B %d}</b><br>{t}<br>{d:%I:%M %p}<br><br>"),
    "line breaks, title first": ("p", "{t}<br>{d:%A %B %d}<br>{d:%I:%M %p}<br>Bring your own chair<br><br>"),
    "paragraphs without markup": ("div", "<p>{t}</p><p>{d:%B %d} at {d:%I:%M %p}</p><p>&nbsp;</p>"),
    "sentences": (
        "div",
        "<h3>{t}</h3>"
        "<p>Join us in the garden for an evening of music on {d:%A, %B %d} at {d:%I:%M %p}, rain or shine.</p>",
    ),
    "table": ("table", "<tr><td>{d:%a}</td><td>{d:%d-%b-%y}</td><td>{d:%H:%M}</td><td>{t}</td><td>$10</td></tr>"),
    "table with two rows each": (
        "table",
        "<tr><td><b>{t}</b></td></tr><tr><td>{d:%b %d}</td><td>{d:%I:%M %p}</td></tr>",
    ),
    "labelled fields": (
        "div",
        "<div><p>Event: {t}</p><p>Date: {d:%Y-%m-%d}</p><p>Time: {d:%I:%M %p}</p><p>Venue: Tern Hall</p></div>",
    ),
    "a copy for phones": (
        "div",
        """<div><div class="desktop"><h3>{t}</h3><p>{d:%b %d} {d:%I:%M%p}</p></div>
        <div class="mobile"><h4>{t}</h4><span>{d:%m/%d}</span></div></div>""",
    ),
    "a date in the description": (
        "div",
        """<div><h3>{t}</h3><p>{d:%b %d}, {d:%I:%M%p}</p><p>New album out September 18</p></div>""",
    ),
    "buttons beside the card": (
        "div",
        """<div class="when">{d:%b %d}</div><div class="what"><h3>{t}</h3></div>
        <div>{d:%I:%M%p} <a href="/t">Tickets</a></div>""",
    ),
}


def filled(layout, events=EVENTS):
    tag, card = LAYOUTS[layout]
    return SITE.format(f"<{tag}>{''.join(card.format(t=title, d=start) for title, start in events)}</{tag}>")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_when_events_are_laid_out_as_a_list_then_each_is_read(layout):
    assert listed(filled(layout)) == EXPECTED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_when_a_list_has_one_event_then_it_is_read(layout):
    assert listed(filled(layout, EVENTS[2:])) == EXPECTED[2:]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_when_all_events_share_a_day_then_they_stay_apart(layout):
    assert listed(filled(layout, EVENTS[:2])) == EXPECTED[:2]


# Each is a day with its items, then one item.
DAYS = {
    "sections": (
        "<section><h3>{d:%A, %B %d}</h3><ul>{items}</ul></section>",
        '<li>{d:%I:%M %p} <a href="/e">{t}</a></li>',
    ),
    "flat headings": ("<h3>{d:%A %d %B}</h3>{items}", "<div><h4>{t}</h4><p>{d:%H:%M}</p></div>"),
    "flat, time first": ("<h3>{d:%A %d %B}</h3>{items}", "<p>{d:%H:%M}</p><h4>{t}</h4>"),
    "lines": ("<p><b>{d:%B %d}</b><br>{items}</p>", "{d:%I:%M%p} {t}<br>"),
    "rows": (
        "<table><tr><th colspan=2>{d:%B %d}</th></tr>{items}</table>",
        "<tr><td>{d:%I:%M%p}</td><td>{t}</td></tr>",
    ),
    "under months": ("<h2>{d:%B %Y}</h2><div><div>{d:%a %d}</div>{items}</div>", "<div><h4>{t}</h4>{d:%I:%M%p}</div>"),
    "numbers under months": (
        '<h2>{d:%B}</h2><div><div class="day">{d.day}</div>{items}</div>',
        "<div><h4>{t}</h4>{d:%I:%M%p}</div>",
    ),
}


@pytest.mark.parametrize("layout", DAYS)
def test_when_a_day_heads_its_items_then_each_takes_its_date(layout):
    day, item = DAYS[layout]
    groups = (EVENTS[:2], EVENTS[2:])
    body = "".join(day.format(d=g[0][1], items="".join(item.format(t=t, d=d) for t, d in g)) for g in groups)
    assert listed(SITE.format(body)) == EXPECTED


GRIDS = {
    "table": ("<table>{}</table>", "<tr>{}</tr>", "<td>{n}{items}</td>", '<br><a href="/e">{t}</a> {d:%I:%M%p}'),
    "text": ("<table>{}</table>", "<tr>{}</tr>", "<td><b>{n}</b>{items}</td>", "<p>{t}<br>{d:%I:%M%p}</p>"),
    "boxes": (
        "<div>{}</div>",
        "{}",
        "<div><span>{n}</span>{items}</div>",
        '<div class="event"><span>{d:%I:%M%p}</span><a href="/e">{t}</a></div>',
    ),
}


@pytest.mark.parametrize("layout", GRIDS)
def test_when_events_stand_in_a_month_grid_then_spare_cells_belong_to_the_months_beside(layout):
    grid, row, cell, item = GRIDS[layout]
    events = [("April Fools Late", datetime(2026, 4, 28, 19)), *EVENTS[:2], ("Early Bloom", datetime(2026, 6, 2, 19))]

    def day(date):
        return cell.format(n=date.day, items="".join(item.format(t=t, d=d) for t, d in events if d.date() == date))

    weeks = "".join(row.format("".join(map(day, week))) for week in calendar.Calendar(6).monthdatescalendar(2026, 5))
    heading = '<div><a href="?m=4">April 2026</a> <span>May 2026</span> <a href="?m=6">June 2026</a></div>'
    assert listed(heading + grid.format(weeks)) == [f"{start:%Y-%m-%d %H:%M} {title}" for title, start in events]


def test_when_a_table_has_a_header_then_its_columns_are_used():
    events = page("""<table><tr><th>Date</th><th>Venue</th><th>Event</th><th>Doors</th><th>Time</th></tr>
        <tr><td rowspan=2>May 8</td><td>Annex</td><td>Marsh Lanterns</td><td>7:00</td><td>8:00</td></tr>
        <tr><td>Cellar</td><td>Copper Owls</td><td>9:30</td><td>10:30 pm</td></tr>
        <tr><td>June 13</td><td>Loft</td><td>Glass Harbour Trio</td><td>6:30</td><td>7:30</td></tr></table>""").events
    assert [(event.title, event.venue, f"{event.doors:%d %H:%M}", event.start.hour) for event in events] == [
        ("Marsh Lanterns", "Annex", "08 19:00", 20),
        ("Copper Owls", "Cellar", "08 21:30", 22),
        ("Glass Harbour Trio", "Loft", "13 18:30", 19),
    ]


def test_when_a_team_lists_its_games_then_each_is_named_by_its_opponent():
    game = """<li class="schedule-game"><div class="game-opponent-date"><span>{}</span><span>{}</span></div><div>
        <span>{}</span></div><div class="game-opponent-name"><a href="/o">{}</a></div><div>TV: Channel 9</div></li>"""
    games = game.format("Sep 5 (Sat)", "7:30 PM ET", "vs", "Dover State") + game.format(
        "Sep 12 (Sat)", "TBA", "at", "Kent"
    )
    assert listed(f"<ul>{games}</ul>") == ["2026-09-05 19:30 vs Dover State", "2026-09-12 at Kent"]


def test_when_two_teams_flank_a_versus_then_the_title_joins_them():
    match = "<div><p>League</p><p>Sat {} August</p><div>{}</div><div>v</div><div>{}</div><p>KO 15:00</p></div>"
    body = match.format(8, "Tern Town", "Dover") + match.format(15, "Kent Rovers", "Tern Town")
    assert listed(body) == ["2026-08-08 15:00 Tern Town v Dover", "2026-08-15 15:00 Kent Rovers v Tern Town"]


def test_when_a_production_lists_performances_then_each_is_an_event():
    show = "<li><span>{}</span> <span>{}</span> <span>Main Stage</span> <a href='/t'>{}</a></li>"
    shows = [("Fri 8 May", "7.30pm", "Book"), ("Sat 9 May", "2.30pm", "Sold out"), ("Sat 9 May", "7.30pm", "Book")]
    body = (
        "<h1>The Salt Road</h1><p>8 – 9 May 2026</p><h2>Dates and times</h2>"
        f"<ul>{''.join(show.format(*s) for s in shows)}</ul>"
    )
    events = page(body, head="<title>The Salt Road | Tern Hall</title>").events
    assert [(event.title, f"{event.start:%d %H:%M}", event.status) for event in events] == [
        ("The Salt Road", "08 19:30", "scheduled"),
        ("The Salt Road", "09 14:30", "sold_out"),
        ("The Salt Road", "09 19:30", "scheduled"),
    ]


def test_when_cards_each_list_performances_then_they_keep_their_own_titles():
    card = "<div><h3>{}</h3><ul><li>May {}, 7pm</li><li>May {}, 2pm</li></ul></div>"
    assert listed(card.format("Salt Road", 8, 9) + card.format("Winter Bees", 15, 16)) == [
        "2026-05-08 19:00 Salt Road",
        "2026-05-09 14:00 Salt Road",
        "2026-05-15 19:00 Winter Bees",
        "2026-05-16 14:00 Winter Bees",
    ]


def test_when_a_cinema_links_each_showtime_then_each_is_an_event():
    film = "<article><h3>{}</h3><p>1h 52m</p><a href='/1'>{}</a> <a href='/2'>{}</a></article>"
    body = (
        f"<h2>Friday, May 8</h2>{film.format('Salt Road', '4:15pm', '7:00pm')}{film.format('Bees', '5:00pm', '9:10pm')}"
    )
    assert [line[11:] for line in listed(body)] == ["16:15 Salt Road", "19:00 Salt Road", "17:00 Bees", "21:10 Bees"]


def test_when_cards_say_today_and_tomorrow_then_they_are_dated_from_now():
    card = "<div><p>{}</p><h3>{}</h3></div>"
    body = (
        card.format("Tonight at 8pm", "Bees") + card.format("Tomorrow, 7pm", "Owls") + card.format("May 5, 7pm", "Elk")
    )
    assert listed(body) == ["2026-05-01 20:00 Bees", "2026-05-02 19:00 Owls", "2026-05-05 19:00 Elk"]


def test_when_some_cards_differ_from_the_rest_then_all_are_read():
    body = """<div class="hero"><h2>Salt Road</h2><span>June 20</span></div><div>
        <div><p class="one">May 8</p><h3>Bees</h3></div><div><p class="range"><b>May 9</b> - <b>May 10</b></p>
        <h3>Owls</h3></div>
        <div><p class="one">Date to be announced</p><h3>Moths</h3></div><div><p class="one">May 12</p><h3>Elk</h3></div>
        <div><p class="one past">April 12</p><h3>Hares</h3></div></div>"""
    assert listed(body) == [
        "2026-06-20 Salt Road",
        "2026-05-08 Bees",
        "2026-05-09 Owls",
        "2026-05-12 Elk",
        "2026-04-12 Hares",
    ]


def test_when_a_day_holds_cards_without_times_then_each_is_an_event():
    card = '<div><h3><a href="/{0}">{0}</a></h3></div>'
    body = (
        f"<div><p>May 8</p>{card.format('Bees')}{card.format('Owls')}</div><div><p>May 9</p>{card.format('Elk')}</div>"
    )
    assert listed(body) == ["2026-05-08 Bees", "2026-05-08 Owls", "2026-05-09 Elk"]


def test_when_a_description_lists_the_rest_of_a_tour_then_those_are_not_events():
    tour = "<div><p>May 10 - Boston, MA</p><p>May 11 - Albany, NY</p></div>"
    body = f"<div><h3>Bees</h3><p>May 8, 8pm</p>{tour}</div><div><h3>Owls</h3><p>May 9, 8pm</p></div>"
    assert listed(body) == ["2026-05-08 20:00 Bees", "2026-05-09 20:00 Owls"]


def test_when_posts_announce_events_then_the_day_of_posting_is_passed_over():
    post = "<article><h2>{} – May {}, 8pm</h2><span>April 2, 2026</span></article>"
    assert listed(post.format("Bees", 8) + post.format("Owls", 9)) == ["2026-05-08 20:00 Bees", "2026-05-09 20:00 Owls"]


def test_when_a_card_lists_its_line_up_then_it_is_one_event():
    card = "<div><h3>{}</h3><h2>{}</h2><ul><li>8pm Opener</li><li>9pm Second Act</li></ul></div>"
    assert listed(card.format("May 8", "Folk Night") + card.format("May 9", "Punk Night")) == [
        "2026-05-08 20:00 Folk Night",
        "2026-05-09 20:00 Punk Night",
    ]


def test_when_one_act_plays_every_week_then_each_night_is_listed():
    assert listed("<h2>Live music</h2><ul><li>May 8 - Open Mic</li><li>May 15 - Open Mic</li></ul>") == [
        "2026-05-08 Open Mic",
        "2026-05-15 Open Mic",
    ]


def test_when_titles_look_like_dates_times_or_buttons_then_they_are_kept_whole():
    titles = [
        "4th of July Warm-up",
        "Live at 9AM: The Tour",
        "Midnight Choir",
        "Free",
        "May Erlewine",
        "10 Years After",
        "1979",
    ]
    body = "".join(f"<div><p>June {day}</p><h3>{title}</h3><p>8pm</p></div>" for day, title in enumerate(titles, 1))
    assert listed(body) == [f"2026-06-0{day} 20:00 {title}" for day, title in enumerate(titles, 1)]


def test_when_an_events_own_page_has_a_sidebar_then_only_that_event_is_read():
    body = """<article><h1>Marsh Lanterns</h1><h2>with Copper Owls</h2><p>They formed on 3 March 2011 in a shed by the
        sea, and have not stopped touring since.</p><div><h3>Details</h3><dl><dt>Start:</dt><dd>May 8 @ 8:00 pm</dd>
        <dt>End:</dt><dd>May 9 @ 1:00 am</dd><dt>Venue</dt><dd>The Annex</dd></dl></div></article>
        <aside><ul><li><a href="/a">Salt Road</a> May 9</li><li><a href="/b">Bees</a> May 10</li></ul></aside>"""
    [event] = page(body, head="<title>Marsh Lanterns – Tern Hall</title>").events
    assert (event.title, event.venue) == ("Marsh Lanterns", "The Annex")
    assert (f"{event.start:%d %H}", f"{event.end:%d %H}") == ("08 20", "09 01")


def test_when_a_card_is_full_then_its_fields_are_read():
    card = """<div><h3><a href="/e/{0}">{1}</a></h3><p>May {0}</p><p class="venue">The Annex</p>{2}
        <p>Songs of the sea. See our cancellation policy.</p><span style="display:none">Sold out</span></div>"""
    cards = [
        (8, "Bees", ""),
        (9, "CANCELLED: Owls", ""),
        (10, "Moths", "<a>Sold Out</a>"),
        (11, "Elk", "<b>Postponed</b>"),
    ]
    events = page("".join(card.format(*one) for one in cards)).events
    assert [(event.title, event.status) for event in events] == [
        ("Bees", "scheduled"),
        ("Owls", "cancelled"),
        ("Moths", "sold_out"),
        ("Elk", "postponed"),
    ]
    assert (events[0].url, events[0].venue) == ("https://hall.example/e/8", "The Annex")
    assert events[0].description == "Songs of the sea. See our cancellation policy."


NOT_EVENTS = {
    "news": (
        "<h2>Latest news</h2><div><h3>New seats</h3><p>April 20, 2026</p></div>"
        "<div><h3>Tickets from $5</h3><p>April 2, 2026</p></div>"
    ),
    "unnamed blog": (
        "<article><h2>New seats</h2><p>Apr 20</p></article><article><h2>Our roof</h2><p>Mar 2</p></article>"
    ),
    "stamped posts": (
        "<div><h2>New seats</h2><p>Apr 20, 2026 9:14 am</p></div><div><h2>Our roof</h2><p>Mar 2, 2026 4:02 pm</p></div>"
    ),
    "old posts without years": (
        "<div class='blog'><div><h2>New seats</h2><p>Dec 20</p></div><div><h2>Our roof</h2><p>Oct 2</p></div></div>"
    ),
    "bylines": "<div><h2>New seats</h2><p>Posted on May 1, 2026 at 8:00 am</p></div>",
    "opening hours": (
        "<h2>Holiday hours</h2><ul><li>May 25: Closed</li><li>July 4: 10am - 2pm</li><li>Dec 24: 9am - noon</li></ul>"
    ),
    "history": (
        "<h2>Our story</h2>"
        "<p>The hall opened on June 4, 1921 and was rebuilt after the fire of Monday, May 3, 2004.</p>"
    ),
    "policy": "<h1>Privacy policy</h1><p>Effective January 1, 2026</p><p>Tickets are personal.</p>",
    "fractions": "<h2>Menu</h2><ul><li>1/2 chicken $12</li><li>1/4 lb burger $9</li><li>Open 24/7</li></ul>",
    "a date picker": (
        "<h2>Events</h2><select><option>May 8</option><option>May 9</option></select><p>No events found.</p>"
    ),
    "navigation and footer": SITE.format(""),
    "other venues": (
        "<h2>You may also like</h2><div><h3>Bees</h3><p>May 8, 8pm</p></div><div><h3>Owls</h3><p>May 9, 8pm</p></div>"
    ),
}


@pytest.mark.parametrize("kind", NOT_EVENTS)
def test_when_dates_are_not_of_events_then_none_is_invented(kind):
    assert listed(NOT_EVENTS[kind]) == []


@pytest.mark.parametrize("kind", ["news", "unnamed blog", "stamped posts", "opening hours"])
def test_when_a_home_page_has_other_dated_lists_then_only_the_events_are_read(kind):
    assert listed(f"<section>{filled('british')}</section><section>{NOT_EVENTS[kind]}</section>") == EXPECTED
