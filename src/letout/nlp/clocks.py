"""Times of day in informal English: "8pm", "doors 7 / show 8", "10pm-2am", "pushed to 9"."""

import re
from collections.abc import Iterator
from datetime import time
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from letout.nlp.day_spellings import NUMBER_WORDS

Role = Literal["doors", "show", "end", "plain"]

# Stands in for each letter of a day or a time that has been read.
BLANK = "¦"
# By the first letter of ET, CST, PDT and the like.
US_ZONES = {"e": "America/New_York", "c": "America/Chicago", "m": "America/Denver", "p": "America/Los_Angeles"}
ZONES = US_ZONES | {"utc": "UTC", "gmt": "UTC", "bst": "Europe/London", "cet": "Europe/Paris", "cest": "Europe/Paris"}

_CLOCK = re.compile(
    r"(?<![\w$£€#.:])(?<!\d[/,])(?:(?P<word>noon|midday|midnight)|(?P<hour>[012]?\d)"
    r"(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::00)?|(?P<run_on>[0-5]\d)(?= ?[ap]\.?m))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?|(?P<letter>[ap])\b|(?P<spoken> ?o['’]?clock|ish|h\b))?)(?![\w%+]|[/,.:]\d)"
    r"(?: ?(?P<zone>[ecmp][sd]?t|utc|gmt|bst|ces?t)\b)?",
    re.I | re.A,
)
_IN_WORDS = re.compile(
    rf"(?<=\bat )(?:(?P<part>half(?: past)?|(?:a )?quarter (?:past|to)) (?P<of>\d\d?|{'|'.join(NUMBER_WORDS)})"
    rf"|(?P<hour>{'|'.join(NUMBER_WORDS)})(?P<thirty>[ -]thirty)?)\b(?! (?:of|point|time))",
    re.I | re.A,
)
_LINK_WORDS = r"(?: (?:is|are|will|now|still|opens?|starts?|begins?|time|at|from))*(?: ?[:@-])? ?$"
_DOORS = re.compile(rf"\b(?:doors?|gates?|drs){_LINK_WORDS}", re.I)
_SHOW = re.compile(
    r"\b(?:show(?:time)?|music|start(?:s|ing)?|begins?|kick(?:s|ing)?[- ]?off|ko|tip[- ]?off|first pitch|puck drops?"
    rf"|curtain|on ?stage|go(?:es)? on){_LINK_WORDS}"
    r"|\b(?:pushed|moved|delayed|bumped|put|brought|rescheduled|postponed)(?: back| up| forward)? (?:to|until|till?) $",
    re.I,
)
_DOORS_DELAYED = re.compile(r"\b(?:doors|gates)\b(?:(?!show|start)[^.!?,;\d])*(?:ed|back) (?:to|until|till?) $", re.I)
_END = re.compile(r"\b(?:until|till?|ends?(?: at)?|curfew:?|over by) $", re.I)
_AT = re.compile(r"(?:\bat|@|\bfrom|\baround) ?$", re.I)
_A_DAY = re.compile(rf"{BLANK}(?: (?:morning|afternoon|evening|night))?,? $", re.I)
_ROLE_AFTER = re.compile(r" (?:(?P<doors>doors|gates)|show|start|kick[- ]?off|ko|tip)\b", re.I)
_RANGE = re.compile(r" ?(?:[-–—]|to|until|till?) ?", re.I)
# After "at 8" comes the end of the phrase or a small word; after "at 8 Main St" or "show 2 people", a noun.
_NOUN = re.compile(
    r"[ -](?!(?:at|on|in|and|for|with|to|sharp|tonight|tomorrow|tmrw|today|this|next|so|but|if|till?|until|show|doors"
    r"|start|kick|ko|tip|music|tix|tickets|instead|due|because|mon|tue|wed|thu|fri|sat|sun)(?:\b|[a-z]*day))[a-z]|-\d",
    re.I,
)
_MORNING = re.compile(r"\b(?:morning|breakfast|brunch|sunrise|marathon|5k|10k)\b", re.I)
EVENING = re.compile(r"night|nite|evening|\beve\b|\blate\b|\bnye\b", re.I)


class Clock(NamedTuple):
    time: time
    role: Role
    start: int
    end: int
    zone: ZoneInfo | None


def named_clocks(text: str, whole: str) -> Iterator[Clock]:
    """The times of day in `text`, which is `whole` with its dates blanked out."""
    text = _IN_WORDS.sub(_in_figures, text)
    numbers = [found for found in _CLOCK.finditer(text) if int(found["hour"] or 0) <= 24]
    last: Clock | None = None
    for at, found in enumerate(numbers):
        following = numbers[at + 1] if at + 1 < len(numbers) else None
        closing = following if following and _RANGE.fullmatch(text, found.end(), following.start()) else None
        before = text[max(0, found.start() - 40) : found.start()]
        padding = max(len(before) - len(before.rstrip(" ")) - 1, 0)
        before = before[: len(before) - padding]
        role = _role(found, before)
        if found["word"] and not _is_plainly_a_time(found):
            continue
        if last and _RANGE.fullmatch(text, last.end, found.start()):
            was_moved = re.search(r"(?i)\b(?:moved|pushed|changed|rescheduled)\b.* from $", text[: last.start][-60:])
            role = "show" if was_moved else "end"
        elif not (_is_plainly_a_time(found) or (closing and _is_plainly_a_time(closing))):
            follows_a_day = found["mark"] and _A_DAY.search(before)
            is_introduced = role in ("doors", "show") or _AT.search(before) or follows_a_day
            if (
                not is_introduced
                or _NOUN.match(text, (closing if closing and closing["mark"] else found).end())
                or not 0 < int(found["hour"]) <= 12 + 11 * bool(found["mark"])
            ):
                continue
        name = (found["zone"] or "").lower()
        zone = ZoneInfo(ZONES.get(name) or ZONES[name[0]]) if name else None
        last = Clock(_time(found, closing, last, whole), role, found.start() - padding, found.end(), zone)
        yield last


def _in_figures(found: re.Match[str]) -> str:
    """Such as "7:30" for "half past seven", padded so that the rest of the text stays in place."""
    word, part = (found["hour"] or found["of"]).lower(), (found["part"] or "").lower()
    hour = int(word) if word.isdigit() else NUMBER_WORDS.index(word) + 1
    if part.endswith(" to"):
        figures = f"{hour - 1 or 12}:45"
    else:
        figures = f"{hour}:15" if "quarter" in part else f"{hour}:30" if part or found["thirty"] else str(hour)
    return figures.rjust(len(found[0]))


def _role(found: re.Match[str], before: str) -> Role:
    if _DOORS_DELAYED.search(before):
        return "doors"
    after = _ROLE_AFTER.match(found.string, found.end())
    # In "7 doors 8 show", the word before the 8 belongs to the 7.
    if after and (
        re.search(r"(?i)\d(?:[ap]m)? doors,? $", before) or not (_DOORS.search(before) or _SHOW.search(before))
    ):
        return "doors" if after["doors"] else "show"
    return (
        "doors"
        if _DOORS.search(before)
        else "show"
        if _SHOW.search(before)
        else "end"
        if _END.search(before)
        else "plain"
    )


def _half(found: re.Match[str]) -> str:
    return (found["half"] or found["letter"] or "").lower()


def _is_plainly_a_time(found: re.Match[str]) -> bool:
    if found["word"]:
        # "Midnight Oil" is a band.
        return not re.match(r" [A-Z][a-z]", found.string[found.end() : found.end() + 3])
    return bool(_half(found) or found["spoken"] or (found["mark"] or ".") != ".")


def _time(found: re.Match[str], closing: re.Match[str] | None, last: Clock | None, whole: str) -> time:
    if found["word"]:
        return time(0 if found["word"].lower() == "midnight" else 12)
    hour, minute = int(found["hour"]), int(found["minute"] or found["run_on"] or 0)
    if hour > 12 or (not _half(found) and (found["hour"].startswith("0") or (found["mark"] or "").lower() == "h")):
        return time(hour % 24, minute)
    return time(hour % 12 + 12 * _is_after_noon(found, closing, last, whole), minute)


def _is_after_noon(found: re.Match[str], closing: re.Match[str] | None, last: Clock | None, whole: str) -> bool:
    hour = int(found["hour"]) % 12
    if _half(found):
        return _half(found) == "p"
    if closing and _half(closing):
        # "7-10pm" stays in its half of the day, and "11-2pm" crosses noon.
        return (_half(closing) == "p") == (hour <= int(closing["hour"]) % 12)
    if last and found.start() - last.end < 30:
        return (last.time.hour >= 12) == (hour >= last.time.hour % 12)
    if _MORNING.search(whole) and hour >= 5:
        return False
    if EVENING.search(whole):
        return hour >= 2
    return hour < 10 or bool(re.search(r"(?i)\b(?:doors|dj|party|club|pushed)\b", whole))
