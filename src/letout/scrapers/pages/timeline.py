"""Every date and time on a page, and which of the dates could be an event's."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from letout.scrapers.pages.dates import THROUGH, Day, Mention, date_finder, lowered
from letout.scrapers.pages.document import Document, Stretch, starting_in
from letout.scrapers.pages.grids import days_under_months, grid_cells, month_above, month_headings
from letout.scrapers.pages.languages import known_language
from letout.scrapers.pages.nodes import by_start
from letout.scrapers.pages.times import Clock, find_clocks

_MONTH_FIRST_ZONES = re.compile(
    r"US/|Canada/|UTC|Pacific/Honolulu|Asia/Manila|America/(?!Argentina"
    r"|Sao_|Mexico|Bogota|Lima|Santiago|Montevideo|Caracas)"
)
_ATTRIBUTES = ("datetime", "data-date", "data-start", "data-start-date", "data-event-date", "data-day")
_ANOTHER_OCCASION = re.compile(
    r"\b(?:on[- ]?sale|pre-?sales?|sales? (?:starts?|begins?|ends?|opens?)|posted|published|updated|modified|released?"
    r"|originally(?: scheduled)?|previously|(?:rescheduled|moved"
    r"|postponed) from|original date|was|deadline|as of|since|born"
    r"|(?:register|rsvp|apply|book) by|expires?|announced|week of|booking opens|available)"
    r"(?: (?:on|for|from|date|at|to|the|public|starts?|begins?))*[\s:–-]{0,3}\Z"
)
_ANOTHER_OCCASION_HINT = re.compile(
    r"\b(?:on ?sale|pre ?sale|published|updated|posted|byline|copyright|datepicker|comment)\b"
)
_END_HINT = re.compile(r"\b(?:end|enddate|endtime|dtend|ends|finish)\b")
_DOORS_HINT = re.compile(r"\bdoors?\b")
_DATE_HINT = re.compile(r"\b(?:dates?|when|day)\b")
_RANGE_JOINT = re.compile(rf"[\s\0,@|]*(?:(?:at|from)[\s\0]+)?(?:{THROUGH}|ends?(?: date| time)?:?)\s*")
_TIMES_ONLY = re.compile(r"\s?\0[\s\0]*")
_AFTER_WORDS = re.compile(r"\w [a-z]+ [a-z]+ \Z")
_RELATIVE_DAY = re.compile(r"(?m)^(today|tonight|tomorrow)(?:$|[ ,@·•|-]+(?:at )?(\d\d?(?::\d\d| ?[ap]m)))")
_RUNS_ON = re.compile(r"\b(?:on|in|from|of|by|for|this|next|and|the|until|through) \Z")


def is_day_first(language: str, zone: ZoneInfo) -> bool:
    """How to read 3/4 on a page where no other date settles it."""
    return known_language(language) != "en" or not _MONTH_FIRST_ZONES.match(str(zone))


def overwritten(text: str, stretches: Iterable[Stretch]) -> str:
    """The text with NUL in place of some sorted stretches."""
    parts: list[str] = []
    done = 0
    for stretch in stretches:
        start = max(done, stretch.start)
        parts += (text[done:start], "\0" * (stretch.end - start))
        done = max(start, stretch.end)
    return "".join(parts) + text[done:]


def read_when(text: str, language: str, zone: ZoneInfo) -> tuple[list[Mention], list[Clock]]:
    """The dates and times in a short text that is known to say when something happens."""
    text = lowered(text)
    mentions = date_finder(known_language(language)).find(text, is_day_first(language, zone))
    mentions = [m for m in mentions if not m.doubtful] or [
        m for m in mentions if "/" in text[m.start : m.end] or not m.start
    ]
    clocks = find_clocks(overwritten(text, mentions))
    return _join_ranges(overwritten(text, clocks), mentions, clocks, set()), clocks


def parse_stamp(stamp: str) -> tuple[datetime, bool] | None:
    """A machine-readable time as it is written, and whether it has a time of day."""
    padded = re.sub(r"(?<=[-T])(\d)(?=[-T:]|$)", r"0\1", stamp.strip()[:40].upper())
    try:
        moment = datetime.fromisoformat(re.sub(r" ?UTC$", "Z", padded).replace(" +", "+").removesuffix("T"))
    except ValueError:
        return None
    return (moment, len(padded) > 11) if 1900 < moment.year < 2200 else None


class Timeline:
    def __init__(self, document: Document, zone: ZoneInfo, today: date) -> None:
        self._document, self._zone = document, zone
        self._text = text = lowered(document.text)
        finder = date_finder(known_language(document.language))
        found = finder.find(text, is_day_first(document.language, zone))
        # "05.08" alone on a line is a date only if several lines are like it.
        lone = {m for m in found if m.doubtful and document.line_at(m.start) == (m.start, m.end)}
        are_dates = len({m.first for m in lone if m.first.day % 15}) > 2
        printed = [m for m in found if (are_dates and m in lone) or self._is_date(m)]
        printed = sorted([*printed, *self._relative_days(today, printed)], key=by_start)
        undated = overwritten(text, printed)
        self._months = month_headings(document, undated, finder)
        self.cells = grid_cells(document, text, self._months)
        undated = overwritten(undated, [cell.mention for cell in self.cells])
        printed = sorted([*printed, *days_under_months(document, undated, finder, self._months)], key=by_start)
        mentions = sorted([*printed, *self._from_attributes(printed)], key=by_start)

        self.clocks = find_clocks(overwritten(undated, printed))
        self._label_clocks()
        self.printed: Sequence[Stretch] = sorted(
            [*printed, *(cell.mention for cell in self.cells), *self._months], key=by_start
        )
        ends = {m for m in mentions if document.owner(m.start, m.end).hinted(_END_HINT, 1)}
        mentions = _join_ranges(overwritten(text, self.clocks), mentions, self.clocks, ends)
        for mention in mentions:
            self._take_year_from_heading(mention)
        mentions = [m for m in mentions if not self._is_another_occasion(m)]
        in_prose = {m for m in mentions if self._is_in_prose(m)}
        worded = {m for m in mentions if _AFTER_WORDS.search(document.text, max(0, m.start - 40), m.start)} - in_prose
        if len(worded) * 2 <= len(mentions) - len(in_prose):
            in_prose |= worded
        self.listed = [m for m in mentions if m not in in_prose]
        self.with_prose = [m for m in mentions if m not in in_prose or self._is_announcement(m)]

    def day_before(self, position: int) -> Mention | None:
        """The nearest date or grid cell that starts before a position."""
        listed = bisect_left(self.listed, position, key=by_start)
        cell = bisect_left(self.cells, position, key=lambda cell: cell.mention.start)
        nearest = [*self.listed[listed - 1 : listed], *(one.mention for one in self.cells[cell - 1 : cell])]
        return max(nearest, key=by_start, default=None)

    def _is_date(self, mention: Mention) -> bool:
        if not mention.doubtful:
            return True
        text, (line_start, line_end) = self._text, self._document.line_at(mention.start)
        owner = self._document.owner(mention.start, mention.end)
        if "." in text[mention.start : mention.end]:
            return owner.hinted(_DATE_HINT) and owner.start == mention.start
        if re.match(r" (?!at |w/|with )[a-z]| (?i:price|off|lb)\b", self._document.text[mention.end : mention.end + 7]):
            return False
        return mention.start == line_start or mention.end == line_end or owner.hinted(_DATE_HINT)

    def _relative_days(self, today: date, printed: list[Mention]) -> Iterator[Mention]:
        """ "Tonight" in the place of a date. Every calendar also has a "Today" button."""
        for found in _RELATIVE_DAY.finditer(self._text):
            owner = self._document.owner(*found.span(1))
            is_field = owner.hinted(_DATE_HINT, 1) and owner.tag not in ("a", "button", "li") and not found[2]
            if (is_field or found[2]) and not starting_in(printed, found.start() - 25, found.end() + 3):
                day = today + timedelta(days=found[1] == "tomorrow")
                yield Mention(*found.span(1), Day(day.month, day.day, day.year))

    def _from_attributes(self, printed: list[Mention]) -> Iterator[Mention]:
        """Completes printed dates from the attributes around them, and yields the dates that only attributes give."""
        for node in self._document.nodes:
            stamp = next(filter(None, map(node.element.get, _ATTRIBUTES)), None)
            parsed = parse_stamp(stamp.split(" - ")[0]) if stamp else None
            if parsed is None or node.end == node.start:
                continue
            moment, has_time = parsed
            local = moment.astimezone(self._zone) if moment.tzinfo else moment
            inside = starting_in(printed, node.start - 12, node.end)
            inside = [mention for mention in inside[:3] if mention.end > node.start]
            if inside:
                mention = inside[0]
                agreeing = [one for one in (local, moment) if (one.month, one.day) == mention.first[:2]]
                if agreeing:
                    mention.first = mention.first._replace(year=mention.first.year or agreeing[0].year)
                    mention.moment = local if has_time and (moment.hour or moment.minute) else None
            elif node.tag not in ("button", "input") and not re.search(
                r"\bago\b", self._text[node.start : node.start + 30]
            ):
                is_timed = has_time and bool(local.hour or local.minute)
                day = (
                    Day(local.month, local.day, local.year) if is_timed else Day(moment.month, moment.day, moment.year)
                )
                yield Mention(node.start, node.start, day, moment=local if is_timed else None)

    def _label_clocks(self) -> None:
        before = None
        for clock in self.clocks:
            owner = self._document.owner(clock.start, clock.end)
            if clock.role is None and owner.end - owner.start < 14:
                if owner.hinted(_DOORS_HINT, 1):
                    clock.role = "doors"
                elif owner.hinted(_END_HINT, 1):
                    clock.role = "end"
                elif before and before.role is None and clock.start - before.end <= 3 and clock.time != before.time:
                    # A cinema's showtimes: a row of links.
                    clock.repeats = any(
                        node.tag in ("a", "button", "li") for node in owner.lineage(2) if node.start > before.start
                    )
            before = clock

    def _take_year_from_heading(self, mention: Mention) -> None:
        above = month_above(self._months, mention.start)
        if mention.first.year is None and above and above.month == mention.first.month:
            mention.first = mention.first._replace(year=above.year)

    def _is_another_occasion(self, mention: Mention) -> bool:
        """Whether a date is that of a sale, a post or an earlier plan. If so, neither is its time the event's."""
        label = _ANOTHER_OCCASION.search(self._text, max(0, mention.start - 40), mention.start)
        owner = self._document.owner(mention.start, mention.end)
        hinted = any(_ANOTHER_OCCASION_HINT.search(n.hints) for n in owner.lineage(2) if n.end - n.start < 50)
        if label and "\n" in label[0] and ":" not in label[0]:
            label = None
        if label or (hinted and "onsale now" not in owner.hints):
            for clock in starting_in(self.clocks, mention.start, mention.end + 6):
                clock.role = "other"
            return True
        return (mention.first.year or 2000) < 1995

    def _is_in_prose(self, mention: Mention) -> bool:
        start, end = self._document.line_at(mention.start)
        runs_on = _RUNS_ON.search(self._text, max(start, mention.start - 10), mention.start)
        return mention.start - start > 120 or bool(runs_on and end - start - (mention.end - mention.start) > 45)

    def _is_announcement(self, mention: Mention) -> bool:
        return mention.first.weekday is not None or bool(starting_in(self.clocks, mention.start - 14, mention.end + 8))


def _join_ranges(text: str, mentions: list[Mention], clocks: list[Clock], ends: set[Mention]) -> list[Mention]:
    """Makes one mention of "May 30 - June 2", in a text whose times have been overwritten."""
    joined: list[Mention] = []
    for mention in mentions:
        before = joined[-1] if joined else None
        if before is None or before.last or mention.start - before.end > 40 or mention.start == mention.end:
            joined.append(mention)
            continue
        between = text[before.end : mention.start]
        is_later = mention.first[:2] != before.first[:2]
        if not (
            _RANGE_JOINT.fullmatch(between) or mention in ends or (is_later and _is_overnight(between, mention, clocks))
        ):
            joined.append(mention)
            continue
        if "\0" in between:
            for clock in starting_in(clocks, mention.end, mention.end + 16):
                clock.role = "end"
        before.end, before.last = mention.end, mention.last or mention.first
        if before.first.year is None and before.last.year:
            before.first = before.first._replace(year=before.last.year - (before.first[:2] > before.last[:2]))
    return joined


def _is_overnight(between: str, mention: Mention, clocks: list[Clock]) -> bool:
    """Two dated times side by side, whose dash is drawn by a style sheet. Repeat performances start alike."""
    around = starting_in(clocks, mention.start - len(between), mention.end + 4)
    if not _TIMES_ONLY.fullmatch(between) or len(around) < 2 or around[0].time == around[-1].time:
        return False
    return "\n" not in between or around[-1].time.hour < 7
