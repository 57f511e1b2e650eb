"""Times of day in a listing, and whether each is the doors, the show or the end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from itertools import pairwise, zip_longest
from typing import Literal, NamedTuple

from letout.nlp.clocks import US_ZONES
from letout.scrapers.pages.dates import DASH, THROUGH

Role = Literal["doors", "show", "end", "other"]

_LABELS: dict[Role, str] = {
    "other": r"box office|on[- ]?sale|pre-?sale|happy hour|kitchen|parking(?: lots?)?|lots?|hours|vip(?: \w+)?|posted"
    r"|updated|duration|run(?:ning)? ?time|length|pre-?show(?: \w+)?|dinner|bar|early entry|last entry|before",
    "doors": r"doors?|gates?|einlass|portes|puertas|deuren|zaal",
    "show": r"show(?:time)?s?|starts?|starting|begins?|music|concert|performance|kick[- ]?off|ko|tip[- ]?off|curtain"
    r"|first pitch|puck drop|on stage|event|beginn|aanvang|sets?",
    "end": r"ends?|curfew|finish(?:es)?|until|till?|close[sd]?|ende",
}
_LABEL = "|".join(f"(?P<{role}>{words})" for role, words in _LABELS.items())
_LABEL_BEFORE = re.compile(
    rf"\b(?:{_LABEL})(?: (?:will|opens?|opening|times?|starts?|begins?"
    rf"|at|from|is|are|approx))*[\s:.@|–—-]{{0,4}}(?:at )?\Z"
)
_LABEL_AFTER = re.compile(rf" ?[-–(]? ?(?:{_LABEL})\b(?!:| opens? at| at \d| ?@)")
_CLOCK = re.compile(
    r"(?=[\dnm])(?<![\w$£€.#])(?<!\d:)(?:"
    r"(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::\d\d)?)?"
    r"(?:(?::|\s)?(?P<half>[ap])(?:\.? ?m\b\.?|(?<=\d[ap])\b)|(?P<unit> ?(?:uhr|uur|hrs|h)\b))?(?![\w%+]|[.,/]\d\d\d)"
    r"|(?P<word>(?:12 ?)?(?:noon|midday|midnight))\b)"
)
_TO = re.compile(rf"\s?{THROUGH}\s?")
_AND = re.compile(r"\s?(?:&|\+|,|,? ?and|or)\s?")
_SLASH = re.compile(r" ?/ ?")
_BEFORE_A_TIME = re.compile(rf"(?:^|\n|\0[ ,|·•]*|\bat |@ ?|{DASH} ?|\bto |from |time:?\s)\Z")
_AFTER_A_WORD = re.compile(r"\n|$| ?[^\w\s]| (?:to|until|till?|[ecmp][sd]?t)\b")
_ZONE = re.compile(r"\s\(?([ecmp])[sd]?t\b\)?")
_FAR = 60


@dataclass(slots=True, eq=False)
class Clock:
    start: int
    end: int
    hour: int
    minute: int
    half: str | None  # "a" or "p"; "h" on the 24-hour clock
    sure: bool  # False for a bare number
    role: Role | None = None
    repeats: bool = False  # another performance, as the second of "7pm & 9:30pm"
    zone: str | None = None

    @property
    def time(self) -> time:
        return time(self.hour % 12 + 12 * (self.half == "p") if self.half != "h" else self.hour % 24, self.minute)


class Showing(NamedTuple):
    start: time
    doors: time | None = None
    end: time | None = None
    zone: str | None = None


def find_clocks(text: str) -> list[Clock]:
    """The times in a lower-case text whose dates have been overwritten with NUL."""
    clocks = [_clock(text, found) for found in _CLOCK.finditer(text)]
    for later, earlier in pairwise(reversed(clocks)):
        if later.sure and later.start - earlier.end < 9:
            _relate(earlier, later, text[earlier.end : later.start])
    floor = 0
    for clock, following in zip_longest(clocks, clocks[1:]):
        floor = _label(text, clock, following, floor)
    clocks = [clock for clock in clocks if clock.sure]
    twenty_four = sum(clock.half == "h" for clock in clocks) > sum(clock.half in ("a", "p") for clock in clocks)
    for clock in clocks:
        if clock.half is None:
            morning = clock.hour in (10, 11) and clock.role is None
            clock.half = "h" if (twenty_four and clock.end - clock.start > 4) or morning else "p"
    return clocks


def _clock(text: str, found: re.Match[str]) -> Clock:
    start, end = found.span()
    if word := found["word"]:
        sure = word[0] == "1" or bool(_AFTER_A_WORD.match(text, end) and _is_introduced(text, start))
        return Clock(start, end, 12, 0, "a" if "night" in word else "p", sure)
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    half = "h" if hour > 12 or found["hour"][0] == "0" or found["unit"] or found["mark"] == "h" else None
    if found["half"] and hour <= 12:
        half = found["half"]
    sure = bool(found["half"] or found["mark"] in (":", "h") or (found["unit"] and hour > 9 and hour != 24))
    if found["mark"] == "." and not sure:
        sure = bool(
            found["unit"] or (minute % 15 == 0 and re.search(r"\0[\s,|·•–-]*\Z", text[max(0, start - 5) : start]))
        )
    zone = _ZONE.match(text, end) if sure else None
    return Clock(start, zone.end() if zone else end, hour, minute, half, sure, zone=US_ZONES[zone[1]] if zone else None)


def _is_introduced(text: str, start: int) -> bool:
    before = text[max(0, start - 24) : start]
    return bool(_BEFORE_A_TIME.search(before) or _LABEL_BEFORE.search(before))


def _relate(earlier: Clock, later: Clock, between: str) -> None:
    """Reads "7-9pm", "7 & 9:30pm" and "7/8pm"."""
    is_range, is_list, is_pair = _TO.fullmatch(between), _AND.fullmatch(between), _SLASH.fullmatch(between)
    if not (is_range or is_list or is_pair) or (not earlier.sure and (earlier.hour > 12) != (later.half == "h")):
        return
    earlier.sure, earlier.zone = True, earlier.zone or later.zone
    if earlier.half is None and later.half:
        wraps = later.half != "h" and earlier.hour % 12 > later.hour % 12
        earlier.half = {"a": "p", "p": "a"}[later.half] if wraps else later.half
    if is_range:
        later.role = "end"
    elif is_pair and 0 < _minutes(later) - _minutes(earlier) <= 90:
        earlier.role, later.role = "doors", "show"
    else:
        later.repeats = True


def _minutes(clock: Clock) -> int:
    return clock.hour % 12 * 60 + clock.minute


def _label(text: str, clock: Clock, following: Clock | None, floor: int) -> int:
    """Gives a time the role that the words beside it state, and returns where the unclaimed words begin."""
    if not clock.sure and (clock.hour > 12 and not clock.minute):
        return floor
    before = _LABEL_BEFORE.search(text, max(floor, clock.start - 32), clock.start)
    after = _LABEL_AFTER.match(text, clock.end)
    if before and "\n" in before[0] and ":" not in before[0] and (after or _ends_a_phrase(text, before.start())):
        before = None  # a label on the line above counts only if it is that whole line
    if after and following and following.start - after.end() <= 1 and "\n" not in text[after.end() : following.start]:
        # Between two times, "doors" belongs to the earlier one and any other label to the later.
        after = after if (after.lastgroup == "doors") == (_minutes(clock) < _minutes(following)) else None
    label = before or after
    if label is None:
        return clock.end
    if not clock.sure:
        stands_alone = not re.match(r" (?!show|doors|music)[a-z]", text[clock.end : clock.end + 7])
        is_labelled = re.match(r"doors|show\b|music|start|einlass|beginn", label[0]) and "\n" not in label[0]
        clock.sure = bool(before and is_labelled and stands_alone and clock.hour > 3)
    if clock.role is None or label.lastgroup == "other":
        clock.role = next(role for role in _LABELS if label[role])
    return max(clock.end, label.end())


def _ends_a_phrase(text: str, position: int) -> bool:
    return position > 1 and text[position - 1] == " " and text[position - 2].isalnum()


def showings(clocks: Sequence[Clock]) -> list[Showing]:
    """The performances that the times of one listing announce for one day."""
    kept = [clock for before, clock in pairwise([None, *clocks]) if clock and not _is_beside_the_point(clock, before)]
    if kept and kept[0].role is None:
        # Times far down a description count only if they explain the listed one.
        far = [clock for clock in kept if clock.start - kept[0].end > _FAR]
        if not any(clock.time == kept[0].time for clock in far):
            kept = kept[: len(kept) - len(far)]
    doors = next((clock for clock in kept if clock.role == "doors"), None)
    shows = [clock for clock in kept if clock.role == "show"]
    plain = [clock for clock in kept if clock.role is None]
    later = [clock for clock in plain if not doors or clock.time > doors.time]
    first = next(iter(shows or later), doors)
    if first is None:
        return []
    opens = doors.time if doors and (doors.time <= first.time or first.time.hour < 4) else None
    starts = [first]
    for clock in kept[kept.index(first) + 1 :]:
        is_second_show = clock.role == first.role == "show" and clock.time.hour - starts[-1].time.hour >= 2
        if (clock.repeats or is_second_show) and clock.time > starts[-1].time:
            starts.append(clock)
        elif clock.role is None and clock.time != first.time:
            break
    end = next((clock.time for clock in kept if clock.role == "end" and clock.time != first.time), None)
    if first.time == time() and end == time(23, 59):
        return []  # all day
    if len(starts) > 1:
        return [Showing(clock.time, opens if clock is first else None, None, first.zone) for clock in starts]
    return [Showing(first.time, opens, end, first.zone)]


def _is_beside_the_point(clock: Clock, before: Clock | None) -> bool:
    return clock.role == "other" or (clock.role == "end" and before is not None and before.role == "other")
