"""One event from the listings that describe the same crowd."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from letout.core.clock import iso, service_day
from letout.core.errors import InputError
from letout.core.records import Event, Evidence, Status
from letout.nlp.cleaning import folded
from letout.nlp.titles import Title, same_name

# One source gives the doors and another the show. Within one source, a second time is a second show.
ACROSS_SOURCES, WITHIN_A_SOURCE = timedelta(hours=2), timedelta(minutes=30)
# A start before this hour is more often a placeholder, UTC or a slip of a.m. for p.m. than the truth.
FIRST_PLAUSIBLE_HOUR = 8
# Costs of pairing listings whose times cannot be compared: dearer than any pair whose times agree.
SAME_DAY, UNNAMED = timedelta(days=1), timedelta(days=3)
MOST_IN_A_DAY = 1000
GRAVEST_FIRST: tuple[Status, ...] = ("cancelled", "postponed", "moved", "sold_out", "scheduled", "withdrawn")


@dataclass(frozen=True, eq=False)
class Listing:
    event: Event
    title: Title
    place: frozenset[str]  # the words of its venue's name; none if it is unknown
    at_site: bool

    @property
    def source(self) -> str:
        return self.event.sources[0] if self.event.sources else ""

    @property
    def plausible(self) -> bool:
        event = self.event
        return event.has_time and (event.start.hour >= FIRST_PLAUSIBLE_HOUR or event.type == "club_night")

    @property
    def admits(self) -> bool:
        return self.title.ticket == "event"


def grouped(
    listings: Sequence[Listing], merges: Sequence[Collection[str]] = (), splits: Collection[str] = ()
) -> list[list[Listing]]:
    """The listings of each event. Each of `merges` holds the ids of one event; those in `splits` stay apart."""
    group = {listing: [listing] for listing in listings}

    def join(first: Listing, second: Listing) -> None:
        if group[first] is not group[second]:
            group[first].extend(group[second])
            group.update(dict.fromkeys(group[second], group[first]))

    by_id = {listing.event.event_id: listing for listing in listings}
    for ids in merges:
        named = [by_id[event_id] for event_id in ids if event_id in by_id]
        for listing in named[1:]:
            join(named[0], listing)
    free = [listing for listing in listings if listing.event.event_id not in splits]
    pairs = [(cost, pair) for pair in _neighbours(free) if (cost := _cost(*pair)) is not None]
    for _, (first, second) in sorted(pairs, key=lambda costed: costed[0]):
        if group[first] is not group[second] and not any(_clash(a, b) for a in group[first] for b in group[second]):
            join(first, second)
    distinct = {id(members): members for members in group.values()}.values()
    return [members for members in distinct if any(m.title.ticket != "extra" or m.title.words for m in members)]


def _neighbours(listings: Sequence[Listing]) -> Iterator[tuple[Listing, Listing]]:
    days: dict[date, list[Listing]] = defaultdict(list)
    for listing in sorted(listings, key=lambda listing: (listing.event.start, listing.event.event_id)):
        event = listing.event
        for day in {event.start.date(), service_day(event.start, event.has_time), _as_utc(listing).date()}:
            days[day].append(listing)
    for day in sorted(days):
        if len(days[day]) > MOST_IN_A_DAY:
            raise InputError(
                f"{days[day][0].source}: {len(days[day]):,} listings fall on {day}, and a site may have "
                f"{MOST_IN_A_DAY:,} in a day. Check the dates, or give the site only the calendars of venues near it"
            )
        yield from _alike(days[day])


def _alike(listings: Sequence[Listing]) -> Iterator[tuple[Listing, Listing]]:
    """Pairs with a word that starts alike, and those in which one has no name: no others can be one event."""
    by_stem: dict[str, list[int]] = defaultdict(list)
    unnamed: list[int] = []
    for at, listing in enumerate(listings):
        stems = {word[:3] for word in listing.title.words}
        earlier = {*unnamed, *(other for stem in stems for other in by_stem[stem])} if stems else range(at)
        yield from ((listings[other], listing) for other in sorted(earlier))
        for indexes in [by_stem[stem] for stem in stems] or [unnamed]:
            indexes.append(at)


def _as_utc(listing: Listing) -> datetime:
    """The start, if a doubtful one was really written in UTC."""
    start = listing.event.start
    doubtful = listing.event.has_time and not listing.plausible
    return start.replace(tzinfo=UTC).astimezone(start.tzinfo) if doubtful else start


def _cost(first: Listing, second: Listing) -> timedelta | None:
    """How far apart two listings of one event are, or None if they are two events."""
    if _elsewhere(first, second):
        return None
    gap = abs(first.event.start - second.event.start)
    if not same_name(first.title, second.title):
        unnamed = [listing for listing in (first, second) if not listing.title.words]
        if any(not listing.admits for listing in unnamed) or (unnamed and gap <= WITHIN_A_SOURCE):
            return UNNAMED + gap
        return SAME_DAY + gap if gap <= ACROSS_SOURCES and _same_headliner(first, second) else None
    timed = first.event.has_time and second.event.has_time
    if timed and gap <= _tolerance(first, second):
        return gap
    if timed and first.plausible != second.plausible:
        # A source that writes one listing in UTC writes them all so.
        if first.source != second.source and (gap_in_utc := abs(_as_utc(first) - _as_utc(second))) <= ACROSS_SOURCES:
            return ACROSS_SOURCES + gap_in_utc
    elif timed and first.admits and second.admits:
        return None
    return SAME_DAY + gap if first.event.start.date() == second.event.start.date() else None


def _tolerance(first: Listing, second: Listing) -> timedelta:
    withdrawn = "withdrawn" in (first.event.status, second.event.status)
    return WITHIN_A_SOURCE if first.source == second.source and not withdrawn else ACROSS_SOURCES


def _same_headliner(first: Listing, second: Listing) -> bool:
    if first.source == second.source or first.title.marks != second.title.marks or first.event.type == "sports":
        return False
    acts = [folded(listing.event.performers[0]) for listing in (first, second) if listing.event.performers]
    return len(acts) == 2 and acts[0] == acts[1] and first.title.number == second.title.number


def _elsewhere(first: Listing, second: Listing) -> bool:
    if (first.at_site and second.at_site) or "extra" in (first.title.ticket, second.title.ticket):
        return False
    return not (first.place <= second.place or second.place <= first.place)


def _clash(first: Listing, second: Listing) -> bool:
    """Whether two listings are surely two events, which a vaguer third must not chain together."""
    if not (first.admits and second.admits and first.title.words and second.title.words):
        return False
    if _elsewhere(first, second):
        return True
    if first.plausible and second.plausible and abs(first.event.start - second.event.start) > _tolerance(first, second):
        return True
    return first.source == second.source and not same_name(first.title, second.title)


def merged(members: Sequence[Listing]) -> Event:
    """Each field from the best listing that has it, with the words that it came from."""
    ranked = sorted(members, key=_rank)
    # A parking pass says nothing of when the show ends, or of whether it is sold out.
    telling = [listing for listing in ranked if listing.admits] or ranked
    live = [listing for listing in telling if listing.event.status != "withdrawn"] or telling
    named = next((listing for listing in live if listing.title.words), live[0])
    timed = max(live, key=lambda listing: (listing.plausible, listing.event.has_time, _is_show_time(listing, live)))
    agreeing = [listing for listing in live if abs(listing.event.start - timed.event.start) <= ACROSS_SOURCES]
    typed = max(live, key=lambda listing: listing.event.type_confidence or 0)
    stating = _stating_status(telling)
    described = max(live, key=lambda listing: len(listing.event.description))
    placed = next((listing for listing in live if listing.event.venue), named)
    start = timed.event.start
    ends = (listing.event.end for listing in (timed, *agreeing) if listing.title.ticket != "pass")
    seen = [listing.event.first_seen for listing in ranked if listing.event.first_seen]
    evidence = [
        Evidence("title", named.source, named.event.title),
        Evidence("start", timed.source, iso(start, timed.event.has_time)),
        *([Evidence("venue", placed.source, placed.event.venue)] if placed.event.venue else []),
        *(found for found in typed.event.evidence if found.field == "type"),
        *(found for found in stating.event.evidence if found.field == "status"),
        *(found for listing in live for found in listing.event.evidence if found.field not in ("type", "status")),
        *(Evidence("merged", listing.source, listing.event.title) for listing in ranked if listing is not named),
        *(Evidence("listing", listing.source, listing.event.event_id) for listing in ranked),
    ]
    return replace(
        named.event,
        event_id=min(members, key=_seniority).event.event_id,
        start=start,
        has_time=timed.event.has_time,
        end=next((end for end in ends if end and end > start), None),
        doors=next((listing.event.doors for listing in (timed, *agreeing) if listing.event.doors), None),
        description=described.event.description,
        venue=placed.event.venue,
        url=next((listing.event.url for listing in live if listing.event.url), None),
        attendance=next((listing.event.attendance for listing in live if listing.event.attendance is not None), None),
        status=stating.event.status,
        type=typed.event.type,
        type_confidence=typed.event.type_confidence,
        category=typed.event.category,
        first_seen=min(seen) if len(seen) == len(ranked) else None,
        sources=tuple(dict.fromkeys(source for listing in ranked for source in listing.event.sources)),
        performers=tuple({folded(act): act for listing in (named, *live) for act in listing.event.performers}.values()),
        cues=tuple(dict.fromkeys(cue for listing in live for cue in listing.event.cues)),
        evidence=tuple(dict.fromkeys(evidence)),
    )


def _rank(listing: Listing) -> tuple[bool, bool, int, str]:
    """The real thing before its extras, then the plainest title."""
    return listing.title.ticket == "extra", not listing.plausible, len(listing.event.title), listing.event.event_id


def _seniority(listing: Listing) -> tuple[float, bool, str]:
    """An event keeps the id of its oldest listing, so that a new source does not rename it."""
    seen = listing.event.first_seen
    return seen.timestamp() if seen else float("-inf"), not listing.admits, listing.event.event_id


def _is_show_time(listing: Listing, among: Sequence[Listing]) -> tuple[bool, int, datetime]:
    """Best is a start told apart from the doors, then the commonest, then the later: the earlier is often the doors."""
    event = listing.event
    return event.doors is not None, sum(other.event.start == event.start for other in among), event.start


def _stating_status(listings: Sequence[Listing]) -> Listing:
    """The gravest word of any source. A source that cancels one listing and keeps another has only relisted."""
    still_on = {listing.source for listing in listings if listing.event.goes_ahead}
    standing = [listing for listing in listings if listing.event.goes_ahead or listing.source not in still_on]
    return min(standing, key=lambda listing: GRAVEST_FIRST.index(listing.event.status))
