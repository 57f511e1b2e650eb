"""What a listing's title says once the venue, the date and the ticket talk are taken out."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from letout.nlp.cleaning import folded, one_line
from letout.nlp.day_spellings import MONTH
from letout.nlp.status import bare_title

_PASS = re.compile(
    r"\b(?:(?:two|three|four|multi|[2-9])[- ]?(?:day|night|show)s? (?:\w+ )?(?:pass|ticket|package|bundle)"
    r"|(?:weekend|season|festival|all[- ]sessions?) (?:pass|ticket|package))(?:e?s)?\b",
    re.I,
)
_EXTRA = re.compile(
    r"\b(?:(?:(?:premium|preferred|vip|event|valet|reserved) )?parking(?! lot)(?: (?:pass(?:es)?|only|permits?))*"
    r"|(?:(?:vip|hotel|premium|platinum|hospitality|travel|meet (?:and|&) greet|merch|dinner) )+"
    r"(?:packages?|upgrades?|experiences?|seat(?:s|ing)|tickets?|pass(?:es)?|bundles?)"
    r"|vip(?= *(?:$|[-–:)\]]))|fast ?(?:lane|track)(?: access| pass)?|(?:lounge|club|early) (?:access|entry)"
    r"|(?:luxury |private )suites?|suite rentals?|add[- ]on|upgrade(?= *(?:$|[-–:)\]]))|official platinum"
    r"|not (?:an?|valid for) (?:\w+ )?(?:ticket|admission|entry))\b",
    re.I,
)
_ASIDE = re.compile(
    rf"\b(?:on )?(?:\d\d?/\d\d?(?:/\d{{2,4}})?|{MONTH}\.? \d\d?(?:st|nd|rd|th)?(?:,? 20\d\d)?)\b"
    r"|\b\d\d?(?::\d\d)? ?[ap]m\b|\b(?:18|19|21)\+|\ball ages\b|[(\[]tonight[)\]]|\btickets?$",
    re.I,
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PROMOTER = re.compile(r"^.{2,60}?\b(?:presents?|pres\.)(?::| -)? +(?=\S)|^an? (?:\w+ )?(?:evening|night) with ", re.I)
_SPONSOR = re.compile(r"\b(?:presented|sponsored|powered|brought to you) by\b.*", re.I)
_PARTS = re.compile(r": | [-–—|•]+ |[“\"]")
_SIDES = re.compile(r" (?:vs?\.?|versus) ", re.I)
_HOSTED = re.compile(r" (?:at|@) ", re.I)
_BILL = re.compile(r", | [+/]+ | w/ ?| (?:with|feat\.?|featuring|ft\.?|b2b|plus|and special guests?) ", re.I)
_BILLING = re.compile(
    r"^(?:very )?(?:special )?guests?\b:?|^support(?: from)?\b|^more$|^friends$|^tba$"
    r"|\b(?:live(?: in .*)?|in concert|(?:world |farewell )?tour(?: 20\d\d)?|20\d\d)!?$",
    re.I,
)
FILLER = frozenset(
    {"a", "an", "and", "at", "by", "concert", "feat", "featuring", "ft", "guest", "guests", "in", "live", "of", "on"}
    | {"present", "presents", "show", "special", "the", "tonight", "tour", "v", "versus", "vs", "w", "with"}
)
# A title with one of these is another event than the same title without it.
_SETS_APART = re.compile(r"\b(?:after ?party|pre ?party|tribute|womens?|watch party|viewing party|reserves|u\d\d)\b")
_NUMBERED = re.compile(r"\b(?:game|session|part|match|screen|program|programme) (\d+|one|two)\b|\b(early|late) show\b")


class Title(NamedTuple):
    name: str  # without marks of status, the venue or the date
    words: frozenset[str]
    # A pass admits to several days; an extra, such as parking, admits to nothing.
    ticket: Literal["event", "pass", "extra"]
    marks: frozenset[str]
    number: str | None


@lru_cache(maxsize=50_000)
def read_title(title: str, venues: tuple[str, ...] = ()) -> Title:
    text = bare_title(one_line(title)[:300])
    ticket: Literal["event", "pass", "extra"]
    ticket = "extra" if _EXTRA.search(text) else "pass" if _PASS.search(text) else "event"
    for venue in filter(None, venues):
        text = re.sub(rf"(?i)(?: (?:live )?(?:at|@|in)|:| [-–—|]) ?(?:the )?{re.escape(venue)}(?!\w).*", "", text)
    text = _ASIDE.sub("", _PASS.sub("", _EXTRA.sub("", text)))
    name = " ".join(re.sub(r"[(\[](?!\d{4}\))[\W\d]*[)\]]", "", text).split()).strip(" -–—:|,*")
    plain = folded(_SPONSOR.sub("", name))
    words = frozenset(plain.split()) - FILLER or frozenset(plain.split())
    if plain in map(folded, venues):
        words = frozenset()
    number = _NUMBERED.search(plain)
    marks = frozenset(mark.replace(" ", "").removesuffix("s") for mark in _SETS_APART.findall(plain))
    return Title(name or text, words, ticket, marks, number and (number[1] or number[2]))


@lru_cache(maxsize=50_000)
def performers(name: str, is_match: bool = False) -> tuple[str, ...]:
    """The acts or teams that a title names, the headliner first."""
    text = _SPONSOR.sub("", _BRACKETS.sub("", name))
    parts = [part for part in _PARTS.split(text) if part.strip()]
    sides = _HOSTED if is_match and not _SIDES.search(text) else _SIDES
    if fixture := next((part for part in parts if sides.search(part)), None):
        names = sides.split(_PROMOTER.sub("", fixture))
        names = names[::-1] if sides is _HOSTED else names
    else:
        lead, *rest = _PARTS.split(_PROMOTER.sub("", text).strip(' "“'))
        names = _BILL.split(_HOSTED.split(lead)[0]) + [act for part in rest for act in _BILL.split(part)[1:]]
    trimmed = (_BILLING.sub("", act.strip()).strip(' -–—:|,*!"”') for act in names)
    return tuple(dict.fromkeys(act for act in trimmed if folded(act)))


def place_words(venue: str) -> frozenset[str]:
    """The words of a venue's name, without its address."""
    name = folded(venue.split(",")[0]).replace("centre", "center").replace("theatre", "theater")
    return frozenset(name.split()) - FILLER


def shared_words(some: frozenset[str], others: frozenset[str]) -> int:
    """How many of `some` are among `others`, allowing one slip in a long word."""
    return sum(
        word in others or (len(word) > 5 and any(OSA.distance(word, other, score_cutoff=1) <= 1 for other in others))
        for word in some
    )


def same_name(first: Title, second: Title) -> bool:
    """Whether one title is the other, or the other with more said."""
    if first.marks != second.marks or (first.number and second.number and first.number != second.number):
        return False
    short, long = sorted((first.words, second.words), key=len)
    if not short:
        return False
    return shared_words(short, long) >= 0.8 * len(short) or _joined(first) == _joined(second)


def _joined(title: Title) -> str:
    return folded(title.name).replace(" ", "")
