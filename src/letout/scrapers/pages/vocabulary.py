"""The stock words of calendar pages, which name no event."""

import re
from functools import lru_cache

from letout.nlp.cleaning import folded

_STOCK = """
a an the and or of at to for from on in by with w this these our your my all no not is are s
buy get book find purchase order reserve reservation reservations register registration rsvp select choose check join
ticket tickets tix seat seats table tables package packages vip premium parking upgrade upgrades pass passes
more info information detail details learn read view see click here now online out website link page full back go visit
sold sale sales onsale presale soon coming available availability unavailable limited low few left last selling fast
cancelled canceled postponed rescheduled moved new just announced added featured waitlist waiting off good
free admission entry cover price prices cost adv advance dos door general ga fee fees plus members member only
age ages over under up id required enter drink
event events show shows concert concerts gig gigs performance performances listing listings calendar schedule fixtures
upcoming past next previous prev current whats what when where who about overview description programme program season
date dates time times showtime showtimes doors open opens start starts end ends begins venue location map directions
today tonight tomorrow day days week month year daily weekly recurring series multiple every until through thru
am pm est edt cst cdt mst mdt pst pdt et ct mt pt gmt bst utc tba tbd tbc tv hrs min mins minutes hours
add google ical ics icalendar outlook apple yahoo export subscribe share save print email facebook twitter follow
close closed list grid filter filters search results result load menu home away vs v title name status type category
matinee evening preview previews audio described captioned signed relaxed bsl asl interpreted
monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep sept oct nov dec st nd rd th uhr einlass beginn mehr billets entradas
"""
_STOCK_WORDS = frozenset(_STOCK.split())
# Stock words that make a name together, as in "Open Day", "New Order" and "The Who".
_NAME = re.compile(
    r"(?:the (?!venue|show|event|calendar|details|schedule|season|program)\w+"
    r"|open (?:day|evening|doors)|new (?:order|year\w*(?: day)?)"
    r"|all time low|may day|members (?:evening|preview))"
)
_NO_EVENT = re.compile(
    r"(?:\w+ )?closed(?: for .*| all day| today)?|dark|bye(?: week)?|tb[acd]"
    r"|(?:there (?:are|were) )?no (?:events?|shows?|games?)\b.*"
)

TICKETS = re.compile(
    r"\b(?:tickets?|tix|rsvp|book now|register|sold out|doors|admission|all ages|billets|entradas)\b|[$£€] ?\d", re.I
)
NO_EVENTS = re.compile(
    r"\bno (?:\w+ ){0,2}(?:events|shows|concerts|performances|games|gigs)\b|nothing (?:is )?scheduled", re.I
)


@lru_cache(maxsize=10_000)
def is_furniture(text: str) -> bool:
    """Whether a text is only a button, a label, a price or a section's heading."""
    plain = folded(text)
    is_stock = all(word in _STOCK_WORDS for word in re.findall(r"[^\W\d]+", plain))
    return (is_stock and not _NAME.fullmatch(plain)) or is_no_event(text)


def is_no_event(text: str) -> bool:
    """Whether a text only fills a day on which nothing is announced."""
    return len(text) < 60 and bool(_NO_EVENT.fullmatch(folded(text)))
