"""A post that names several days, as it bears on one of them: a notice, a week's line-up, or a list of tour dates."""

import re
from dataclasses import replace

from letout.nlp.posts import Mark, Reading, billing
from letout.nlp.schedule import When

_CLAUSE = re.compile(r"[!?;\n]|(?<=\w{4})\. |(?<=\d)\. | but |still on|go(?:es|ing)? ahead(?=,)")
_CLAUSE_OR_COMMA = re.compile(rf"{_CLAUSE.pattern}|, \D")
# What may part the items of a list, the coarsest first.
_PARTINGS = (re.compile(r"\n"), re.compile(r"[\n!?;|•]|(?<=\w{2})\. "), re.compile(r"[\n!?;|•,]|(?<=\w{2})\. | / "))


def on_one_day(reading: Reading, when: When) -> Reading:
    return _with_its_notice(reading, when) if reading.notice else _as_its_item(reading, when)


def _with_its_notice(reading: Reading, when: When) -> Reading:
    """In "Friday is cancelled, Saturday goes ahead", only one day has the notice."""
    assert reading.notice
    start = max((stop.end() for stop in _CLAUSE.finditer(reading.text, 0, reading.notice.start)), default=0)
    stop = _CLAUSE_OR_COMMA.search(reading.text, reading.notice.end)
    end = stop.start() if stop else len(reading.text)
    days = [other for other in reading.times if other is not reading.new_time]
    meant = [other for other in days if start <= other.named.start < end]
    if when in (meant or [other for other in days if other.named.start < start] or days):
        return reading
    return replace(reading, notice=None, cues={cue: words for cue, words in reading.cues.items() if cue != "sold_out"})


def _as_its_item(reading: Reading, when: When) -> Reading:
    items = _items(reading)
    if not items:
        return reading
    marks = {
        day: [mark for mark in reading.marks if item.start <= mark.start < item.stop] for day, item in items.items()
    }
    own = marks[when.named.start]
    if not _first(own, "venue"):
        is_tour = not reading.is_official and any(_first(of_day, "venue") for of_day in marks.values())
        if place := _first(own, "hall", *(("at", "name", "entity", "location") if is_tour else ())):
            venue = reading.text[place.start : place.end]
            return replace(reading, site=None, alias=None, is_official=False, other_hall=place, venue=venue)
    # In the venue's own list, any name beside a day is an act.
    labels = ("act", "entity", "name") if reading.is_official else ("act",)
    if not all(_first(of_day, *labels) for of_day in marks.values()):
        return reading
    acts = [mark for mark in own if mark.label == "act"] or [mark for mark in own if mark.label in ("entity", "name")]
    title, performers = billing(reading.text, acts)
    return replace(reading, title=title, performers=performers, part=items[when.named.start])


def _items(reading: Reading) -> dict[int, slice]:
    """The part of the text that belongs to each day, by where the day is named; none unless each has its own."""
    days = {when.named.start: when.named.end for when in reading.coming}
    for parting in _PARTINGS if len(days) > 1 else ():
        cuts = [0, *(found.start() for found in parting.finditer(reading.text)), len(reading.text)]
        items = {
            start: slice(max(cut for cut in cuts if cut <= start), min(cut for cut in cuts if cut >= end))
            for start, end in days.items()
        }
        if len({item.start for item in items.values()}) == len(items):
            return items
    return {}


def _first(marks: list[Mark], *labels: str) -> Mark | None:
    return next((mark for mark in marks if mark.label in labels), None)
