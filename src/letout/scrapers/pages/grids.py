"""Days that take their month from a heading: the cells of a month grid, and "Fri 12" in a list."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from letout.scrapers.pages.dates import DateFinder, Day, Mention
from letout.scrapers.pages.document import Document, starting_in
from letout.scrapers.pages.nodes import Node, by_start

_LONE_NUMBER = re.compile(r"(?m)^(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?=$| )")
_DAY_HINT = re.compile(r"\b(?:day|date|daynum)\b")
_ISO_DAY = re.compile(r"(20\d\d)-(\d\d)-(\d\d)")
_SHORTEST_MONTH = 28


class Month(NamedTuple):
    start: int
    end: int
    month: int
    year: int | None


class Cell(NamedTuple):
    node: Node
    mention: Mention


def month_headings(document: Document, text: str, finder: DateFinder) -> list[Month]:
    """Lines that name only a month. Links to the months before and after do not count."""
    found = [
        Month(*line.span(), finder.months[line[1]], int(line[2]) if line[2] else None)
        for line in finder.month_heading.finditer(text)
        if not _is_link(document, *line.span(1))
    ]
    lines = {month.start for month in found}
    for node in document.nodes:
        if node.children and node.end - node.start < 60 and node.start not in lines:
            own = (node.element.text or "") + "".join(child.tail or "" for child in node.element)
            parts = [own, *(text[child.start : child.end] for child in node.children if child.tag != "a")]
            for part in parts if any(child.tag == "a" for child in node.children) else ():
                if (line := finder.month_heading.fullmatch(part.strip().lower())) and line[2]:
                    found.append(Month(node.start, node.end, finder.months[line[1]], int(line[2])))
    return sorted(found)


def month_above(months: list[Month], position: int) -> Month | None:
    index = bisect_left(months, position, key=by_start)
    return months[index - 1] if index else None


def grid_cells(document: Document, text: str, months: list[Month]) -> list[Cell]:
    """The cells of each month grid, known by its day numbers, which count up at one depth of the page."""
    numbers: defaultdict[int, dict[Node, re.Match[str]]] = defaultdict(dict)
    for found in _LONE_NUMBER.finditer(text):
        _note_number(document, found, numbers)
    cells: dict[int, Cell] = {}
    for depth in sorted(numbers):
        for run in _counting_runs(list(numbers[depth].items())):
            if run[0][1].start() not in cells:
                cells |= {cell.mention.start: cell for cell in _dated(run, months)}
    return [cells[start] for start in sorted(cells)]


def _note_number(document: Document, found: re.Match[str], numbers: dict[int, dict[Node, re.Match[str]]]) -> None:
    """Offers the number to each element that it opens, allowing for a weekday or a count of events before it."""
    lineage = list(document.owner(*found.span()).lineage())
    for height, node in enumerate(lineage[:7]):
        if found.start() - node.start > 24:
            break
        is_count = document.text[found.end() : found.end() + 6].lower() == " event"
        if not is_count and node.tag not in ("tr", "tbody", "table"):
            numbers[len(lineage) - height].setdefault(node, found)


def _counting_runs(numbered: list[tuple[Node, re.Match[str]]]) -> Iterator[list[tuple[Node, re.Match[str]]]]:
    run: list[tuple[Node, re.Match[str]]] = []
    for node, found in numbered:
        before, number = int(run[-1][1][1]) if run else 0, int(found[1])
        has_month = len(run) >= _SHORTEST_MONTH
        is_near = bool(run) and found.start() - run[-1][0].end < 24
        if not (is_near and (number == before + 1 or (number == 1 and before >= _SHORTEST_MONTH))):
            if has_month:
                yield run
            run = []
        run.append((node, found))
    if len(run) >= _SHORTEST_MONTH:
        yield run


def _dated(run: list[tuple[Node, re.Match[str]]], months: list[Month]) -> Iterator[Cell]:
    heading = month_above(months, run[0][1].start())
    offset = -1 if int(run[0][1][1]) > 1 else 0
    for index, (node, found) in enumerate(run):
        number = int(found[1])
        offset += bool(index) and number == 1
        stamps = (" ".join(element.attrib.values()) for element in node.element.iter("td", "div", "li", "time"))
        stamp = next(filter(None, map(_ISO_DAY.search, stamps)), None)
        if stamp and int(stamp[3]) == number:
            yield Cell(node, Mention(*found.span(), Day(int(stamp[2]), number, int(stamp[1]))))
        elif heading:
            years, month = divmod(heading.month - 1 + offset, 12)
            yield Cell(node, Mention(*found.span(), Day(month + 1, number, heading.year and heading.year + years)))


def days_under_months(document: Document, text: str, finder: DateFinder, months: list[Month]) -> Iterator[Mention]:
    """Days without a month, in a text whose full dates have been overwritten."""
    if not months:
        return
    named = []
    for found in finder.weekday_and_day.finditer(text):
        if above := month_above(months, found.start()):
            number = int((found[2] or found[3]).lstrip("o"))
            first = Day(above.month, number, above.year, finder.weekdays[found[1] or found[4]])
            through = finder.through_day.match(text, found.end())
            last = Day(above.month, int(through[1]), above.year) if through and int(through[1]) > number else None
            named.append(Mention(found.start(), through.end() if through and last else found.end(), first, last))
    yield from named
    for found in _LONE_NUMBER.finditer(text):
        above = month_above(months, found.start())
        if above and not starting_in(named, found.start() - 12, found.end()):
            owner = document.owner(*found.span())
            if (owner.end == found.end() and owner.hinted(_DAY_HINT)) or found[0] != found[1]:
                yield Mention(*found.span(), Day(above.month, int(found[1]), above.year))


def _is_link(document: Document, start: int, end: int) -> bool:
    link = next((node for node in document.owner(start, end).lineage(3) if node.tag == "a"), None)
    return link is not None and not link.element.get("href", "#").startswith("#")
