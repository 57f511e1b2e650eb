"""The calendar days that informal English names, counted from the moment when it was written."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from letout.core.clock import service_day
from letout.nlp.day_spellings import DAY, NUMBERS, ORDINALS, THROUGH, WEEKDAY

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
FEASTS = {"christmas eve": (12, 24), "christmas day": (12, 25), "boxing day": (12, 26), "halloween": (10, 31)}
FEASTS |= {"new years eve": (12, 31), "nye": (12, 31), "new years day": (1, 1), "valentines day": (2, 14)}
# A range of up to this many days names each of them; a longer one, only its ends.
LONGEST_RUN = 7

OFFSETS = {"before_yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "after_tomorrow": 2}

_PAST = re.compile(
    r"\b(?i:was|were|had|did|went|saw|came|took|won|lost|met|said|told|made|gave|got to|beat|fell|flew|ran|left|since"
    r"|ago|thanks?|recap|highlights|(?:photos?|pics?|pictures?|upload) from)\b"
    r"|\b(?!(?:excit|interest|unit|limit|confirm|schedul|bor|tir|stok|pump|book|expect|invit|clos|call|hyp"
    r"|psych)ed)[a-z]{2,}[a-df-z]ed\b"
)
_FUTURE = re.compile(
    r"\b(?:will|\w+['’]ll|gonna|going|coming|come|join|tickets?|tix|until|till?|can['’]?t wait|ready|forward|upcoming"
    r"|starts?|see (?:you|u|ya)|doors|next|due|set for|to be|hope|let['’]?s|catch|don['’]?t miss|is|are|['’]m"
    r"|cancell?ed|postponed|rescheduled|moved|pushed|delayed|changed|announced|added)\b"
)
_RECURS = re.compile(rf"\b(?:every|each)(?: other)?(?: {WEEKDAY}(?:,| ?[-&/]| and| to)?)* ?$", re.I)
_CLAUSE_END = re.compile(r"[.!?;]+\s|\n")
# "Sat", "sun" and "wed" are words too.
_BEFORE_A_DAY = re.compile(
    r"(?:\b(?:on|till?|until|thru|by|fri|sat|mon|tues?|thu|thurs)\.?,? ?(?:and|[-&/+])? ?"
    r"|(?:day|night) (?:and|or|[&/+]) )$",
    re.I,
)
_AFTER_A_DAY = re.compile(
    r"\.?,? ?(?:@ ?\d|at \d|\d|night|nite|morning|afternoon|evening|(?:and|[-&/+]) ?s[au][tn]\b)", re.I
)
# Names of things, not days.
_NAMED_BEFORE = re.compile(r"\b(?:usa|the|black|cyber|ruby|taking back|palm|psychology|india|any given) #?$", re.I)
_NAMED_AFTER = re.compile(
    r" (?:night (?:live|fever|lights|raw)|times|telegraph|mail|school|league|show with|show starring)\b", re.I
)
_FRACTION = re.compile(
    r" ?(?:of|off|price|way|hours?|hrs?|mins?|miles?|inch|cups?|tsp|lbs?|stars?|would|time|the|an?|days?|years?"
    r"|done|full|marathon|sleeves?|people)\b",
    re.I,
)
_SCORE = re.compile(
    r"\b(?:rated?|rating|scored?|gave it|give it|went|odds|size|part|pt|page|ep|episode|a solid|day):? $", re.I
)
_COMMON_FRACTIONS = frozenset({"1/2", "1/3", "2/3", "1/4", "3/4", "10/10", "24/7", "9/11", "7/11", "5/5"})
_DATE_CONTEXT = re.compile(
    r"\b(?:on|until|till?|thru|from|to|sale|due|date|tonight|tomorrow|today)[:,]? \(?$|\d ?[-+&] ?$", re.I
)
_ORDINAL_OF_A_THING = re.compile(r" (?!(?:at|in|for|and|with|to|so|but|i|we|is|from|if|or|of this month)\b)[a-z]", re.I)
# "Haven't slept in 3 days" and "the second win in 3 days" are lengths of time.
_LENGTH_OF_TIME = re.compile(r"\b(?:ha(?:ve|s|d)n['’]?t|first time|second|third|twice|times)\b[^.!?,]*$", re.I)
_BESIDE = re.compile(r"[ ,(|/&–-]{1,3}| and | to ")
_JOINS_A_RANGE = re.compile(THROUGH, re.I)


class Day(NamedTuple):
    """A day, and where the text names it."""

    date: date
    start: int
    end: int
    is_past: bool = False  # spoken of in the past tense
    is_implied: bool = False  # inside a range, whose ends alone are named


class _Implied(date):
    """A day between the ends of a range."""


def writes_day_first(zone: ZoneInfo) -> bool:
    """Whether people there mean 3 November by "3/11"."""
    return zone.key.startswith(
        ("Europe/", "Africa/", "Australia/", "Asia/", "Pacific/Auckland", "America/Sao", "America/Arg")
    )


def named_days(text: str, written: datetime, day_first: bool = False) -> list[Day]:
    """Every single day that the text names, in its order. `written` is local; `day_first` settles "3/11"."""
    days: list[Day] = []
    last_end = 0
    for found in DAY.finditer(text):
        is_gloss = _BESIDE.fullmatch(text, last_end, found.start()) and _is_a_gloss(found, days)
        last_end = found.end()
        if is_gloss:
            continue
        try:
            dates = list(_dates(found, written, day_first))
            if dates and days and _JOINS_A_RANGE.fullmatch(text, days[-1].end, found.start()):
                dates = _continued(days[-1].date, dates, found)
        except (ValueError, OverflowError):
            continue
        # "Tonight was great" leaves no doubt, but "bought a hat for tonight" does.
        is_past = bool(dates and found["weekday"]) and _is_past(found)
        days += [Day(day, *found.span(), is_past, isinstance(day, _Implied)) for day in dates]
    return days


def dated_days(text: str, day_first: bool = False) -> list[date]:
    """The days that a text names whenever it was written, which are those with a year."""
    early, late = (
        {day.date for day in named_days(text, datetime(year, 1, 1), day_first) if not day.is_implied}
        for year in (2050, 2080)
    )
    return sorted(early & late)


def _is_a_gloss(found: re.Match[str], days: list[Day]) -> bool:
    """Whether a weekday only repeats the date before it: "March 18 (Fri)", "May 5-6, Thu-Fri"."""
    if not (days and found["weekday"]) or found["which"] or found["weeks"]:
        return False
    return found["weekday"][:3].lower() in {WEEKDAYS[day.date.weekday()] for day in days[-LONGEST_RUN:]}


def _continued(first: date, dates: list[date], found: re.Match[str]) -> list[date]:
    """The rest of a range such as "Fri-Sun". "Moved from Friday to Sunday" is none."""
    last = _on_or_after(first, dates[0].weekday()) if found["weekday"] and not found["which"] else dates[0]
    if re.search(r"(?i)mov|resched|postpon|push|chang|switch", found.string[: found.start()][-80:]):
        return [last, *dates[1:]]
    return [*_after(first, last), *dates[1:]]


def _after(first: date, last: date) -> list[date]:
    span = (last - first).days
    inside = range(first.toordinal() + 1, last.toordinal()) if span < LONGEST_RUN else ()
    return [*map(_Implied.fromordinal, inside), last]


def _dates(found: re.Match[str], written: datetime, day_first: bool) -> Iterator[date]:
    today, kind = written.date(), found.lastgroup or ""
    if kind in OFFSETS:
        if found[0].istitle() and _is_a_name(found):
            return
        # At 01:00, "tonight was great" is of the evening just gone.
        is_over = kind == "today" and "ni" in found[0].lower() and written.hour < 4 and _is_past(found)
        yield service_day(written) if is_over else today + timedelta(OFFSETS[kind])
    elif found["weekday"]:
        yield from _weekday(found, today)
    elif count := found["ago"] or found["ahead"] or found["later"]:
        if found["ahead"] and _LENGTH_OF_TIME.search(found.string[: found.start()][-60:]):
            return
        step = -1 if found["ago"] else 7 if (found["unit"] or "").lower() == "week" else 1
        yield today + timedelta(step * _number(count))
    elif found["feast"]:
        yield _in_likeliest_year(*FEASTS[re.sub("['’]", "", found["feast"].lower())], found, today)
    elif found["iso"]:
        yield date(*map(int, re.split(r"\D", found["iso"])))
    elif found["ordinal"]:
        month = MONTHS.index(found["ordinal_month"][:3].lower()) + 1
        yield _in_likeliest_year(month, ORDINALS.index(found["ordinal"].lower()) + 1, found, today)
    elif found["numeric"]:
        yield from _numeric(found, today, day_first)
    elif found["nth"]:
        yield from _day_of_month(found, today)
    else:
        yield from _with_month(found, today)


def _number(count: str) -> int:
    return int(NUMBERS.get(count.lower(), count))


def _is_a_name(found: re.Match[str]) -> bool:
    before = _NAMED_BEFORE.search(found.string[max(0, found.start() - 14) : found.start()])
    is_article = before and before[0].lower().startswith("the") and found["weekday"]
    return bool((before and not is_article) or _NAMED_AFTER.match(found.string, found.end()))


def _weekday(found: re.Match[str], today: date) -> Iterator[date]:
    text, name = found.string, found["weekday"]
    which = (found["which_week"] or found["which"] or "").lower()
    if _RECURS.search(text[max(0, found.start() - 50) : found.start()]) or (not which and _is_a_name(found)):
        return
    if name.lower() in ("sat", "sun", "wed", "mon") and not which:
        before = text[max(0, found.start() - 12) : found.start()]
        is_word = re.search(r"(?i)\b(?:the|i|we|he|she|they|just|my|c)\W$", before)
        is_marked = _BEFORE_A_DAY.search(before) or _AFTER_A_DAY.match(text, found.end())
        if is_word or not (is_marked or (name.istitle() and name != "Sun" and before)):
            return
    weekday = WEEKDAYS.index(name[:3].lower())
    this_week = today + timedelta(weekday - today.weekday())
    coming = _on_or_after(today, weekday)
    if found["weeks"]:
        yield coming + timedelta(weeks=_number(found["weeks"]))
    elif which in ("next", "nxt"):
        yield this_week + timedelta(7)
    elif which in ("last", "this past"):
        yield (this_week if found["which_week"] else coming) - timedelta(7)
    else:
        yield coming - timedelta(7) if coming != today and "coming" not in which and _is_past(found) else coming


def _on_or_after(day: date, weekday: int) -> date:
    return day + timedelta((weekday - day.weekday()) % 7)


def _with_month(found: re.Match[str], today: date) -> Iterator[date]:
    name, nths = found["month"] or found["month_last"], found["nths"] or found["nths_first"]
    year = re.sub(r"\D", "", found["year"] or found["year_last"] or "")
    is_sure = year or found["its_weekday"] or (nths[-1].isalpha() and (found["month"] or " of " in found[0]))
    # "Only 5 may enter", and "the 1st may be best".
    if name == "may" and not is_sure and found["month_last"] and re.match(r" [a-z]", found.string[found.end() :][:2]):
        return
    if name == "may" and re.search(r"(?i)\b(?:i|you|we|they|he|she|it) $", found.string[: found.start()][-6:]):
        return
    # The "2)" of a numbered list.
    if not is_sure and found.string[found.end() : found.end() + 1] == ")" and "(" not in found.string[: found.start()]:
        return
    month = MONTHS.index(name[:3].lower()) + 1
    first, *others = re.finditer(r"(\D*?)(\d+)(?:st|nd|rd|th)?", nths, re.I)
    day = _in_year(year, month, int(first[2]), found, today)
    yield day
    for other in others:
        if int(other[2]) <= day.day:
            return
        previous, day = day, day.replace(day=int(other[2]))
        yield from _after(previous, day) if _JOINS_A_RANGE.match(other[1]) else [day]


def _numeric(found: re.Match[str], today: date, day_first: bool) -> Iterator[date]:
    first, second, year = [*re.split(r"\D", found["numeric"]), ""][:3]
    before = found.string[max(0, found.start() - 14) : found.start()]
    if not (year or found["its_weekday"]):
        is_dated = _DATE_CONTEXT.search(before) or re.match(
            r"(?i),? (?:at |@ ?|[+&-] ?)\d", found.string[found.end() :][:8]
        )
        is_ratio = _FRACTION.match(found.string, found.end()) or _SCORE.search(before)
        is_common = found["numeric"] in _COMMON_FRACTIONS
        if found["numeric"] == "24/7" or (is_ratio and is_common) or (not is_dated and (is_ratio or is_common)):
            return
    orders = [(int(first), int(second)), (int(second), int(first))]
    valid = [(month, day) for month, day in (orders[::-1] if day_first else orders) if 1 <= month <= 12]
    days = [_in_year(year, month, day, found, today) for month, day in valid]
    yield from sorted(days, key=lambda day: (not _fits_weekday(day, found), not year and (day - today).days > 366))[:1]


def _day_of_month(found: re.Match[str], today: date) -> Iterator[date]:
    """Such as "on the 28th" and "Friday the 13th", but not "on the 3rd floor"."""
    if not found["its_weekday"] and (
        _ORDINAL_OF_A_THING.match(found.string, found.end()) or found.string[: found.start()][-7:].lower() != "on the "
    ):
        return
    step = -1 if _is_past(found) else 1
    near = (today + timedelta(step * n) for n in range(100))
    yield from [day for day in near if day.day == int(found["nth"]) and _fits_weekday(day, found)][:1]


def _fits_weekday(day: date, found: re.Match[str]) -> bool:
    return not found["its_weekday"] or WEEKDAYS[day.weekday()] == found["its_weekday"][:3].lower()


def _in_year(year: str, month: int, day: int, found: re.Match[str], today: date) -> date:
    if not year:
        return _in_likeliest_year(month, day, found, today)
    century = 0 if len(year) == 4 else 2000 if 2000 + int(year) <= today.year + 10 else 1900
    return date(century + int(year), month, day)


def _in_likeliest_year(month: int, day: int, found: re.Match[str], today: date) -> date:
    """The nearest, leaning the way that the clause's tense does, and agreeing with any weekday."""
    is_leap_day = (month, day) == (2, 29)
    years = [year for year in range(today.year - 1, today.year + 2) if not is_leap_day or year % 4 == 0]
    cost_of_past = 0.2 if _is_past(found) else 10 if _FUTURE.search(found.string.lower()) else 2

    def cost(candidate: date) -> tuple[bool, float]:
        ahead = (candidate - today).days
        return not _fits_weekday(candidate, found), ahead if ahead >= 0 else -ahead * cost_of_past

    return min((date(year, month, day) for year in years), key=cost)


def _is_past(found: re.Match[str]) -> bool:
    """Whether the sentence around a day is in the past tense."""
    before = _CLAUSE_END.split(found.string[max(0, found.start() - 150) : found.start()])[-1]
    sentence = f"{before} {_CLAUSE_END.split(found.string[found.end() : found.end() + 80])[0]}"
    return before[-6:].lower() == "since " or (bool(_PAST.search(sentence)) and not _FUTURE.search(sentence.lower()))
