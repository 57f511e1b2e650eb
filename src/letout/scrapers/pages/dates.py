"""Dates as calendars print them: in words or digits, split over lines, without a year, as ranges and as lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from letout.scrapers.pages.languages import any_of, months, weekdays

DASH = "[-‐‑–—−]"
THROUGH = rf"(?:{DASH}|to|thru|through|until|till?|bis|au|al|t/m)"
_NUMBER = r"(?:3[01]|[12]\d|[0o]?[1-9])"
_ORDINAL = r"(?: ?(?:st|nd|rd|th)\b|er\b|º)?"
_NOT_A_CLOCK = r"(?![:.]\d\d(?!\d)|:? ?[ap]\.?m\b|[ap]\b| ?(?:h|uhr|noon)\b|h\d|\d|\+|%)"
_YEAR = r"(?:19|20)\d\d"


_SHORT_YEAR = re.compile(r" (2[4-9]|3\d)(?=\n|$| ?[-–|@,] | \d)")


class Day(NamedTuple):
    """A date as far as the page spells it out."""

    month: int
    day: int
    year: int | None = None
    weekday: int | None = None

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


@dataclass(slots=True, eq=False)
class Mention:
    start: int
    end: int
    first: Day
    last: Day | None = None  # of a range
    others: tuple[Day, ...] = ()  # of a list, such as "May 3, 10 & 17"
    moment: datetime | None = None  # from an attribute
    doubtful: bool = False  # digits that could be a fraction or a price


def lowered(text: str) -> str:
    """Lower case, with every character in its place."""
    return text.replace("İ", "i").replace("ı", "i").lower()


class DateFinder:
    """Finds dates in lower-case text."""

    def __init__(self, language: str) -> None:
        self.months, self.weekdays = months(language), weekdays(language)
        month, weekday = any_of(self.months), any_of(self.weekdays)
        day = rf"{_NUMBER}{_NOT_A_CLOCK}{_ORDINAL}"
        named = rf"(?:{weekday}\.?,? ?)?"
        joint = rf"(?: ?{THROUGH} ?|\s{DASH}\s|,? ?(?:&|\+|and) ?|, ?)"
        # "May 5 - 10 Years After" and "May 5, 7-9pm" each name one day.
        more = rf"{joint}{named}{day}(?! (?!at\b|from\b|and\b|to\b|{weekday})[a-z]| ?(?:{DASH}|to|&) ?[\d:]+ ?[ap]m|/)"
        self.month = re.compile(month)
        self.weekday = re.compile(weekday)
        self.month_heading = re.compile(
            rf"(?m)^[^\w\n]*(?:[a-z' ]{{3,25}} (?:for|in|{DASH}) )?({month})\.?(?:,?\s({_YEAR}))?[^\w\n]*$"
        )
        self.weekday_and_day = re.compile(
            rf"(?m)^(?:({weekday})\.?,?\s(?:the )?({_NUMBER}){_NOT_A_CLOCK}{_ORDINAL}"
            rf"(?![/\w])|({_NUMBER}){_ORDINAL}\s({weekday}))"
        )
        self.through_day = re.compile(rf" ?{THROUGH} ?{named}(\d\d?){_NOT_A_CLOCK}{_ORDINAL}(?! [a-z])")
        self._days_after = re.compile(
            rf"\.?(?:\s{month}|\n{weekday}(?=\n\d\d?\n))?[\s/.|-]{{0,3}}(?:the )?({day}(?![a-z])(?:{more}){{0,12}})"
        )
        self._days_before = re.compile(
            rf"(?<![\w:$£€#])(?<!\d[./])((?:{day}\.?{joint}{named}){{0,12}}{day})"
            rf"(?:\.| of| de|\n{weekday}(?=\n))?[\s/-]{{0,3}}\Z"
        )
        self._year = re.compile(
            rf"\.?(?:(?: ?,| de|[/.-])? ?({_YEAR})(?![\d:]|s\b| ?hrs)|\s?,?\s(20[0-4]\d)"
            r"(?=\n| ?[-–|@,]| at| \d)| ['’](\d\d)\b|-(2\d)\b)"
        )
        self._name_goes_on = re.compile(rf" (?!at\b|from\b|to\b|doors|{weekday})[a-z]")
        self._weekday_before = re.compile(rf"({weekday})\.?[\s,|•·/–-]{{0,4}}(?:the )?\Z")
        self._weekday_after = re.compile(rf"[\s,|•·/(–-]{{1,3}}({weekday})\.?\)?(?![ ]?[a-z]|[.,]?\s{month})")
        self._digits = re.compile(
            rf"(?=\d)(?<![\w$£€.,/:#])(?:({_YEAR})([-/.])(\d\d?)\2(\d\d?)(?:t(?=\d))?"
            rf"|(\d\d?)([-/.]|\s[/.]\s)(\d\d?)(?:\6({_YEAR}|\d\d(?!:)))?(?:\."
            r"(?=\s))?(?![\d%]|[/.:]\d| ?[ap]\.?m\b| ?uhr|h\b))"
        )

    def find(self, text: str, day_first: bool) -> list[Mention]:
        found = sorted([*self._in_words(text), *self._in_digits(text, day_first)], key=lambda mention: mention.start)
        mentions: list[Mention] = []
        for mention in found:
            floor = mentions[-1].end if mentions else 0
            if mention.start >= floor and mention.first.in_year(2000):
                self._add_weekday(text, mention, floor)
                mentions.append(mention)
        return mentions

    def _in_words(self, text: str) -> Iterator[Mention]:
        floor = 0
        for name in self.month.finditer(text):
            if name.start() < floor:
                continue
            after = self._days_after.match(text, name.end())
            before = self._days_before.search(text, max(floor, name.start() - 40), name.start())
            opens_a_name = before and before[0].endswith("\n") and self._name_goes_on.match(text, name.end())
            if opens_a_name or (before and after and self._binds_forward(text, before, name, after)):
                before = None
            if before:
                start, end, numbers = before.start(), name.end(), before[1]
            elif after:
                start, end, numbers = name.start(), after.end(), after[1]
            else:
                continue
            year = None
            if printed := self._year.match(text, end) or (before and _SHORT_YEAR.match(text, end)):
                year, end = _full_year(printed[printed.lastindex or 0]), printed.end()
            floor = end
            yield _spelled(start, end, self.months[name[0]], numbers, year)

    def _binds_forward(self, text: str, before: re.Match[str], name: re.Match[str], after: re.Match[str]) -> bool:
        """With a number on each side of a month, whether the day is the one after it."""
        broken_before = "\n" in text[before.end(1) : name.start()]
        broken_after = "\n" in text[name.end() : after.start(1)]
        if broken_before != broken_after:
            return broken_before
        follows_a_word = re.fullmatch(r"[a-z] ", text[max(0, before.start() - 2) : before.start()])
        named = self._weekday_before.search(text, max(0, before.start() - 16), before.start())
        return bool(self._year.match(text, after.end()) or (follows_a_word and not named))

    def _in_digits(self, text: str, day_first: bool) -> Iterator[Mention]:
        found = list(self._digits.finditer(text))
        pairs = [(int(one[5]), int(one[7])) for one in found if one[8] or one[6] == "/"]
        lead = sum((12 < a <= 31 and b <= 12) - (12 < b <= 31 and a <= 12) for a, b in pairs if (a, b) != (24, 7))
        day_first = lead > 0 if lead else day_first
        for one in found:
            if one[1]:
                yield Mention(*one.span(), Day(int(one[3]), int(one[4]), int(one[1])))
            elif one[0] != "24/7" and (one[8] or one[6] != "-" or self._follows_weekday(text, one)):
                a, b = int(one[5]), int(one[7])
                month, day = (b, a) if a > 12 or (day_first and b <= 12) else (a, b)
                year = _full_year(one[8]) if one[8] else None
                yield Mention(*one.span(), Day(month, day, year), doubtful=year is None)

    def _follows_weekday(self, text: str, digits: re.Match[str]) -> bool:
        """As in "Fri 05-08", but not in "Fri 9-5"."""
        start = digits.start()
        return len(digits[0]) == 5 and bool(self._weekday_before.search(text, max(0, start - 12), start))

    def _add_weekday(self, text: str, mention: Mention, floor: int) -> None:
        if named := self._weekday_before.search(text, max(floor, mention.start - 20), mention.start):
            is_clock = mention.doubtful and re.fullmatch(r"\d+\.(?:00|15|30|45)", text[mention.start : mention.end])
            mention.start, mention.doubtful = named.start(), bool(is_clock)
        elif named := self._weekday_after.match(text, mention.end):
            if re.match(r"[.,]? \d\d?(?:st|nd|rd|th)?[ /]", text[named.end() : named.end() + 8]) and "\n" in named[0]:
                return
            mention.end, mention.doubtful = named.end(), False
        if named:
            mention.first = mention.first._replace(weekday=self.weekdays[named[1]])
            if re.search(r"\d[-/.]\d\d?[-/.]\d", text[mention.start : mention.end]):
                mention.first = _by_weekday(mention.first)


@cache
def date_finder(language: str) -> DateFinder:
    return DateFinder(language)


def _by_weekday(day: Day) -> Day:
    """Swaps day and month if only that fits the printed weekday."""
    for reading in (day, day._replace(month=day.day, day=day.month)):
        found = reading.in_year(reading.year or 0)
        if found and found.weekday() == day.weekday:
            return reading
    return day


def _full_year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _spelled(start: int, end: int, month: int, numbers: str, year: int | None) -> Mention:
    days = [Day(month, int(number), year) for number in re.findall(r"\d+", numbers)]
    steps = [later.day - earlier.day for earlier, later in pairwise(days)]
    if not steps or min(steps) <= 0:
        return Mention(start, end, days[0])
    if max(steps) == 1 or (len(days) == 2 and not re.search(r"[,&+]|and", numbers)):
        return Mention(start, end, days[0], last=days[-1])
    return Mention(start, end, days[0], others=tuple(days[1:]))
