"""Events by the CSS selectors in the settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from lxml import etree

from letout.core.errors import InputError, SourceError
from letout.core.records import Event
from letout.core.settings.sources import Selectors
from letout.nlp.cleaning import plain_text
from letout.nlp.status import bare_title
from letout.scrapers.pages.dates import Day, Mention
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.fields import status_of
from letout.scrapers.pages.listings import MAX_DESCRIPTION, blank_event, timed
from letout.scrapers.pages.names import Names
from letout.scrapers.pages.nodes import Node
from letout.scrapers.pages.timeline import Timeline, parse_stamp, read_when
from letout.scrapers.pages.times import Showing, showings
from letout.scrapers.pages.vocabulary import NO_EVENTS
from letout.scrapers.pages.years import last_day, listed_days, resolve_list

Select = Callable[[etree._Element], list[etree._Element]]


def compiled(name: str, selector: str) -> Select:
    from cssselect import SelectorError
    from lxml.cssselect import CSSSelector

    try:
        select: Select = CSSSelector(selector, translator="html")
        select(etree.Element("html"))
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise InputError(
            f'selectors.{name} = "{selector}" is not a CSS selector that letout can use: {error}'
        ) from None
    return select


class SelectedReader:
    """A field with no selector is found in the event's element as the general reader would find it."""

    def __init__(self, document: Document, selectors: Selectors, zone: ZoneInfo, today: date) -> None:
        self._document, self._zone, self._event_selector = document, zone, selectors.event
        self._select = {name: compiled(name, value) for name, value in selectors.model_dump().items() if value}
        self._timeline = Timeline(document, zone, today)
        self._names = Names(document, self._timeline)
        self._today = today
        self._nodes = {node.element: node for node in document.nodes}

    def read(self) -> list[Event]:
        elements = self._select["event"](self._document.tree)
        dated = [(element, mention) for element in elements if (mention := self._date(element))]
        days = resolve_list([mention for _, mention in dated], self._today)
        events = [
            event
            for (element, mention), day in zip(dated, days, strict=True)
            if day
            for event in self._events(element, mention, day)
        ]
        if not events and not NO_EVENTS.search(self._document.text):
            found = f"{len(elements)} elements, but none has a title and a date" if elements else "nothing on the page"
            raise SourceError(
                f'selectors.event = "{self._event_selector}" matches {found}: correct the selectors, or remove them'
            )
        return events

    def _events(self, element: etree._Element, mention: Mention, day: date) -> Iterator[Event]:
        node = self._nodes.get(element)
        guessed = self._names.best(node.start, node.end) if node else None
        title = (
            self._field(element, "title").replace("\n", " ") if "title" in self._select else guessed and guessed.text
        )
        if not title:
            return
        description = self._field(element, "description")[:MAX_DESCRIPTION]
        badges = self._field(element, "status") if "status" in self._select else self._text(element)
        links = (link for found in self._found(element, "link") or [element] for link in found.iter("a"))
        for one in listed_days(mention, day):
            event = replace(
                blank_event(bare_title(title), one, self._zone, last_day(mention, day)),
                description=description,
                venue=self._field(element, "venue").replace("\n", ", ") or None,
                url=next(filter(None, (self._document.absolute(link.get("href")) for link in links)), None),
                status=status_of(title, description, badges.split("\n")),
            )
            yield from timed(event, self._showings(element, node, mention))

    def _date(self, element: etree._Element) -> Mention | None:
        """The date in the event's element or, failing that, in the day heading above it."""
        node = self._nodes.get(element)
        for found in self._found(element, "date")[:1]:
            if parsed := parse_stamp(found.get("datetime") or found.get("content") or ""):
                moment = parsed[0].astimezone(self._zone) if parsed[0].tzinfo else parsed[0]
                return Mention(0, 0, Day(moment.month, moment.day, moment.year), moment=moment if parsed[1] else None)
            if mentions := read_when(self._field(element, "date"), self._document.language, self._zone)[0]:
                return mentions[0]
            node = self._nodes.get(found)
        if node is None:
            return None
        inside = starting_in(self._timeline.listed, node.start, node.end)
        return inside[0] if inside else self._heading_above(node)

    def _heading_above(self, node: Node) -> Mention | None:
        above = self._timeline.day_before(node.start)
        if above is None:
            return None
        # The date of the event before is no heading.
        is_of_another = any(
            holder.tag == node.tag
            and holder.hints == node.hints
            and holder.parent is node.parent
            and holder.end - holder.start > above.end - above.start + 15
            for holder in self._document.owner(above.start, above.end).lineage()
        )
        return None if is_of_another else above

    def _showings(self, element: etree._Element, node: Node | None, mention: Mention) -> list[Showing]:
        def chosen(name: str) -> list[Showing]:
            return showings(read_when(self._field(element, name), self._document.language, self._zone)[1])

        anywhere = showings(starting_in(self._timeline.clocks, node.start, node.end)) if node else []
        stamped = [Showing(mention.moment.time())] if mention.moment else []
        doors = chosen("doors")
        found = chosen("time") or anywhere or stamped or doors
        return (
            [found[0]._replace(doors=doors[0].start), *found[1:]]
            if doors and doors[0].start <= found[0].start
            else found
        )

    def _found(self, element: etree._Element, name: str) -> list[etree._Element]:
        return self._select[name](element) if name in self._select else []

    def _field(self, element: etree._Element, name: str) -> str:
        return "\n".join(filter(None, map(self._text, self._found(element, name))))

    def _text(self, element: etree._Element) -> str:
        node = self._nodes.get(element)
        shown = self._document.text[node.start : node.end] if node else ""
        return shown or plain_text(element.get("content") or element.get("alt") or " ".join(element.itertext()))
