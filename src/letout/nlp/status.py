"""Words that say an event is off, moved or full."""

import re
from typing import NamedTuple

from letout.core.records import Cue, Status

_NIGHT = r"(?:show|date|night|performance|concert|gig|matinee)s?"
_WHEN = r"(?:\d|mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|next|tom|tmr|a later)"
# In order of precedence.
_STATUS_WORDS: dict[Status, str] = {
    "cancelled": (
        r"cancell?ed|cancell?ing|cancels|(?:to|must) cancel|cancell?ation of|call(?:ed|s|ing) off|scrapped"
        r"|pull(?:ed|s)? out of|(?:not|no longer|won['’]?t) (?:be )?(?:go(?:ing)? ahead|tak(?:e|ing) place|happening)"
        r"|(?:show|game|gig|concert|match) is off(?= *(?:[.,!]|$))"
    ),
    "postponed": r"postpon(?:e[ds]|ing)|(?:to|must) postpone|postponement of|ppd|rained out|to be rescheduled",
    "moved": (
        rf"re-?scheduled|relocated|(?:moved|moving)(?: (?:back|up|forward|indoors))? (?:to|from)|(?:been|has|is) moved"
        rf"|(?:pushed|put|brought|bumped)(?: back| forward| up)? (?:to|until|till?) (?={_WHEN})|pushed back"
        r"|delayed (?:to|until|till?)|new (?:date|(?:start )?time|venue)(?= *(?:[-–:!*)\]]|$))"
        r"|(?:venue|date|time) changed?|change of (?:venue|date|time)|now (?:start|begin|(?:kick|tip)s? off)(?:s|ing)?"
        r"|moved(?= *(?:[:*)\]]|$))"
    ),
    "sold_out": r"sold[- ]?out|sells out|fully booked|no tickets (?:left|remain)",
}
# In the other languages that dates are read in. Their denials are not understood, so only a lone mark counts.
_MARKS: dict[Status, str] = {
    "cancelled": "abgesagt|entfällt|fällt aus|annulée?|cancelad[oa]|annullat[oa]|geannuleerd|afgelast",
    "postponed": "verschoben|reportée?|aplazad[oa]|adiad[oa]|rinviat[oa]|uitgesteld",
    "sold_out": "ausverkauft|agotad[oa]s?|esgotad[oa]s?|esaurit[oi]|uitverkocht",
}
_STATUS_WORDS |= {
    status: rf"{_STATUS_WORDS[status]}|(?<!\w )(?:{marks})(?= *(?:[-–—:|!*+)\]]|$))" for status, marks in _MARKS.items()
}
_CUE_WORDS: dict[Cue, str] = {
    "sold_out": _STATUS_WORDS["sold_out"],
    "show_added": (
        rf"(?:second|2nd|third|3rd|fourth|4th|extra|additional|another|late|new) {_NIGHT} (?:\w+ ){{0,2}}added"
        rf"|add(?:s|ed|ing)? (?:an? )?(?:second|2nd|third|3rd|fourth|4th|extra|additional|another) (?:\w+ )?{_NIGHT}"
        rf"|{_NIGHT} added"
    ),
    "free": (
        r"free (?:admission|entry|entrance|event|concert|show|screening|festival|gig|to attend|and open|with rsvp)"
        r"|(?:admission|entry)(?: is|:) free|no cover(?! (?:band|song))|(?<=[(\[])free(?=!?[)\]])"
    ),
}
_STATUSES = {status: re.compile(rf"\b(?:{words})(?:\b|(?<=\W))", re.I) for status, words in _STATUS_WORDS.items()}
_CUES = {cue: re.compile(rf"\b(?:{words})\b", re.I) for cue, words in _CUE_WORDS.items()}
# Most text holds none of these, and a plain search for them is many times quicker than the patterns.
_HINT = re.compile(
    r"cancel|off\b|scrapped|ahead|place|happening|postpon|ppd|rained|schedul|relocated|mov[ei]|pushed|put |brought"
    r"|bumped|delayed|new [dstv]|change|now [sbkt]|pull|sold|sells|booked|no [tc]|add|free|" + "|".join(_MARKS.values())
)

# Denied, feared, conditional or all but true.
_DOUBT = re.compile(
    r"(?:\b(?:not|never|no|nor|nothing|cannot|almost|nearly|close to|half|before)|n['’]t|\b(?:is|was|has|wo|ai)nt)"
    r"(?: (?:be|been|being|get|getting|got|yet|quite|actually|going|gonna"
    r"|to|have|is|it|it['’]?s|plans|completely))* \W?$"
    r"|\b(?:if|unless|in case|in the event|whether|might|may(?! \d)|could|would|hope|hopefully|hoping|wish|rumou?rs?"
    r"|thought|should|better not)\b[^.!?;:,]*$",
    re.I,
)
# It happened to something else, or on another occasion.
_ANOTHER = re.compile(
    r"\b(?:trains?|flights?|bus(?:es)?|ferry|class(?:es)?|school|work|shift|plans|order|sitter|uber|friend|meeting"
    r"|parking|vip(?: \w+)?|pre-?sale|merch|after[- ]?party|meet (?:and|&) greet|i|my date)"
    r"(?: (?:is|are|was|were|has|have|had|been|got|just|now|all|already))* $"
    r"|(?:^|[.!?;:,] )(?:(?:the|our|all|\w+['’]s) )?(?:parking|vip|pre-?sale|merch|shuttles?|box office|opener"
    r"|(?:support|opening) (?:act|band)|(?:after|pre)[- ]?(?:party|show|game|match))\b[^.!?;:,]*$|\bplayed (?:\w+ )?$"
    r"|\b(?:previously|last (?:year|time|season|summer|month)|after (?:a|an|their|his|her|two|three|\d+))\b[^.!?;:,]*$",
    re.I,
)
_OWN_PLANS = re.compile(r" (?:my|his|her|your|our) (?:plans|order|tickets?|trip|flight|subscription|date)\b", re.I)
_QUESTION = re.compile(r"[^.!?\n,;]{0,60}\?")
_SET_APART = re.compile(r"(?:^|[-–—:|*(\[!/~.]) *$")
_ENDS_APART = re.compile(r" *(?:$|[-–—:|*)\]!/~.,(]|(?:to|from|until|due|for|because)\b)", re.I)
_LINKING_VERB = re.compile(r"\b(?:is|been|has|was|now|show|event|game|concert|match) $", re.I)
_OF_THIS_EVENT = re.compile(
    r"\b(?:this|tonight['’]?s|today['’]?s|the) (?:\w+ )?(?:event|show|concert|game|performance|match|gig)\b"
    r"|\b(?:has|have) been \w+",
    re.I,
)
_NEW_DATE = re.compile(r"\b(?:originally|previously|from|new date)\b", re.I)


class Notice(NamedTuple):
    """A status, and the words that state it."""

    status: Status
    words: str
    start: int
    end: int


def stated_status(text: str) -> Notice | None:
    """The status that running text, such as a post or a badge on a page, states as a fact."""
    if not _HINT.search(text.lower()):
        return None
    for status, pattern in _STATUSES.items():
        for found in pattern.finditer(text):
            if _is_stated(found):
                return Notice(status, found[0].strip(), *found.span())
    return None


def title_status(title: str) -> Notice | None:
    """The status that a title is marked with. "The Cancelled Comedy Tour" is only a name."""
    if not _HINT.search(title.lower()):
        return None
    for status, pattern in _STATUSES.items():
        for found in pattern.finditer(title):
            before, after = title[: found.start()], title[found.end() :]
            shouted = found[0].isupper() and not title.isupper()
            apart = _ENDS_APART.match(after) and (
                not after or _SET_APART.search(before) or _LINKING_VERB.search(before)
            )
            if (shouted or apart or (found[0].isupper() and not before)) and _is_stated(found):
                is_new_date = status == "postponed" and after.lower().startswith(" from")
                return Notice("moved" if is_new_date else status, found[0].strip(), *found.span())
    return None


def listing_status(title: str, description: str = "") -> Notice | None:
    """The status in a title, or in a notice that heads the description. An artist's "sold-out tours" are neither."""
    if notice := title_status(title):
        return notice
    head = description[:300]
    notice = stated_status(head)
    if notice is None:
        return None
    sentence = re.split(r"[.!?]\s|\n", head[: notice.end])[-1]
    alone = _SET_APART.search(head[: notice.start]) and _ENDS_APART.match(head, notice.end)
    if not (alone or (_OF_THIS_EVENT.search(sentence) and _LINKING_VERB.search(head[: notice.start]))):
        return None
    # "Originally set for 2 May, the show has been postponed to 9 June" stands on the listing of the new date.
    if notice.status == "postponed" and _NEW_DATE.search(sentence + head[notice.end : notice.end + 6]):
        return notice._replace(status="moved")
    return notice


def bare_title(title: str) -> str:
    """A title without the marks of its status: "CANCELLED: Muse" is "Muse"."""
    for _ in range(len(_STATUSES)):
        notice = title_status(title)
        if notice is None:
            break
        before, after = title[: notice.start], title[notice.end :]
        if notice.status in ("moved", "postponed") or after.lower().startswith((" due", " because")):
            after = re.sub(r"^[^-–—:|*)\]]*", "", after) if after[:1] == " " and (before or ":" in after) else after
        before = _LINKING_VERB.sub("", _LINKING_VERB.sub("", before)) if not after.strip(" .!") else before
        rest = f"{before.rstrip(' -–—:|*([~/')} {after.lstrip(' -–—:|*)]!~/.,')}".strip()
        if not rest:
            break
        title = rest
    return title


def stated_cues(text: str) -> dict[Cue, str]:
    """The signs of a crowd's size in a title or a post, with their words."""
    if not _HINT.search(text.lower()):
        return {}
    return {cue: found[0] for cue, pattern in _CUES.items() for found in pattern.finditer(text) if _is_stated(found)}


def without_cues(text: str) -> str:
    """The text with every sign of a crowd's size taken out, stated or not."""
    for pattern in _CUES.values():
        text = pattern.sub("", text)
    return text


def _is_stated(found: re.Match[str]) -> bool:
    text, before = found.string, found.string[max(0, found.start() - 80) : found.start()]
    return not (
        _DOUBT.search(before)
        or _ANOTHER.search(before)
        or _OWN_PLANS.match(text, found.end())
        or _QUESTION.match(text, found.end())
    )
