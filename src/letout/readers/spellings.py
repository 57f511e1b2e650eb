"""One date, or one time of day, as people and programs spell it."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from letout.readers.headers import key

YEARS = range(1900, 2200)

# English, German, French, Spanish, Portuguese, Italian and Dutch. Any start of three letters or more will do.
_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_FILLER = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|the|de|at|from|on|um|a|t|mo|tu|we|fr|sa|su")
# Some of these begin as months do, so they are dropped only where the date is whole without them.
_WEEKDAY = re.compile(
    r"di|mi|do|so|ma|wo|vr|za|zo|\w+(?:tag|dag)|mittwoch|seg|ter|qua|qui|sex"
    r"|(?:lun|mar|mer|jeu|ven|sam|dim|mie|jue|vie|sab|dom|gio)(?:\w*(?:di|es|che|ado|ato|ingo|enica))?"
)
NUMERIC_DAY = r"(?:^|\s)(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)[-/. ] ?(?P<year>\d{4}|\d\d)\b"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)

_HALF = r"(?:[ap]\.? ?m\b\.?|[ap]\b)"
# Where the time of day stands in a cell that has a date too.
CLOCK_IN_CELL = (
    rf"(?:\d\d?(?:[.:]\d\d)? ?(?:-|–|to) ?\d\d?(?:[.:]\d\d)? ?{_HALF}|\d\d?[:h]\d\d|\d\d?(?:\.\d\d)? ?{_HALF}"
    r"|\d\d?(?:\.\d\d)? ?(?:h|uhr)\b|\d\d?\.\d\d$|noon|midday|midnight)"
)
_CLOCK = re.compile(rf"(\d\d?)(?:[:.h]?(\d\d)(?:[:.]?(\d\d(?:[.,]\d+)?))?)? ?({_HALF})?(?: ?(?:h|hrs|uhr)\b)?")
_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+])(\d\d?):?(\d\d)?(?: ?\[.*\]| \(.*\)| [a-z]{3,4})?")
_ASIDES = re.compile(
    rf"\(?doors:? (?:at |open )?\d[\d:.]* ?{_HALF}?\)?|\b(?:show|starts?|from|ko|kick.?off):? (?:at )?"
    r"|^(?:ca?\.|approx\.?|about|~|he(?= ?\d)) ?"
)
_UNTIL = re.compile(r"(?:-|–|—|to|until|till) ?(.*)")


class Clock(NamedTuple):
    """Seconds: since midnight, east of UTC if that is stated, and since midnight at the end of a range."""

    start: float
    offset: float | None = None
    until: float | None = None


def parse_day(text: str, day_first: bool) -> date | None:
    tokens = [token if token.isdecimal() else key(token) for token in re.findall(r"[0-9]+|[^\W\d_]+", text[:80])]
    numbers = [token for token in tokens if token.isdecimal()]
    words = [token for token in tokens if not token.isdecimal() and not _FILLER.fullmatch(token)]
    if words and _WEEKDAY.fullmatch(words[0]) and words[0] == tokens[0] and len(numbers) + len(words) == 4:
        words = words[1:]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if len(numbers) == 2 and len(words) == 1 and words[0] in MONTHS:
        month = str(MONTHS[words[0]])
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    elif len(numbers) != 3 or words:
        return None
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers if day_first else (numbers[1], numbers[0], numbers[2])
    full_year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 69 else 1900)
    try:
        return date(full_year, int(month), int(day)) if full_year in YEARS else None
    except (ValueError, OverflowError):
        return None


def parse_serial(text: str) -> datetime | None:
    """A moment written as one number: a spreadsheet's days, Unix time, or 201603031900."""
    if "-" in text:
        return None
    if compact := re.fullmatch(r"((?:19|20)\d\d[01]\d[0-3]\d)(?:t?(\d{4}|\d{6})(z?)|(\d\d))", text):
        day, clock = parse_day(compact[1], False), parse_clock(compact[2] or compact[4], {})
        if day and clock:
            midnight = datetime(day.year, day.month, day.day, tzinfo=UTC if compact[3] else None)
            return midnight + timedelta(seconds=clock.start)
    if re.fullmatch(r"[2-7]\d{4}(?:[.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if unix := re.fullmatch(r"([1-4]\d{9})(?:\d{3}){0,3}(?:\.\d+)?", text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    return None


def parse_clock(text: str, zones: Mapping[str, float | None], dash_is_range: bool = False) -> Clock | None:
    """Read "19:30", "7.30 pm", "7-10pm" or "19:30:00-05:00". `zones` gives the offsets of names such as "est"."""
    text = _ASIDES.sub("", " ".join(text[:80].split())).strip(" ,;/|")
    text = re.sub(r"(?:12 ?)?(?:noon|midday)", "12:00pm", text)
    text = re.sub(r"(?:12 ?)?midnight", "24:00", text)
    if fraction := re.fullmatch(r"0[.,](\d{3,}|[6-9]\d?|5)", text):  # of a day, from a spreadsheet
        return Clock(round(float(f"0.{fraction[1]}") * 86400))
    text = re.sub(r"^(\d\d?)[.,]([0-5])$", lambda cut: f"{cut[1]}:{'3' if cut[2] == '5' else cut[2]}0", text)  # 19.3
    found = _CLOCK.match(text)
    if not found or (start := _seconds(found, found[4])) is None:
        return None
    rest = text[found.end() :].strip()
    if not rest:
        return Clock(start)
    if rest in zones:
        # People write "7pm EST" all summer too.
        return Clock(start, zones[rest] if not found[4] or zones[rest] == 0 else None)
    offset = _OFFSET.fullmatch(rest)
    is_range = rest.startswith("-") and not found[3] and (dash_is_range or found[4] or not found[2])
    if offset and not is_range and int(offset[2]) <= 14:
        return Clock(start, int(f"{offset[1]}1") * (int(offset[2]) * 3600 + int(offset[3] or 0) * 60))
    until = _UNTIL.fullmatch(rest)
    if until and until[1] in ("late", "close"):
        return Clock(start)
    if not until or not (last := _CLOCK.match(until[1])) or until[1][last.end() :].strip() not in ("", *zones):
        return None
    if (end := _seconds(last, last[4])) is None:
        return None
    if last[4] and not found[4] and start < 13 * 3600:  # "7-10pm" and "11-2pm"
        start = (end - (end - start) % 43200) % 86400
    return Clock(start, until=end if end > start else end + 86400)


def _seconds(found: re.Match[str], half: str | None) -> float | None:
    hour, minute, second = int(found[1]), int(found[2] or 0), float((found[3] or "0").replace(",", "."))
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.startswith("p") else 0)
    # Timetables run past 24:00.
    return hour * 3600 + minute * 60 + round(second) if hour < 30 and minute < 60 and second <= 60 else None
