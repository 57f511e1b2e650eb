"""The lines of an iCalendar file, grouped into components."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from letout.core.errors import SourceError

DEEPEST = 8
MOST_LINES = 1_000_000

_LINE = re.compile(r'\s*+([\w-]++)((?:;(?:[^":]++|"[^"]*+")*+)?):(.*)', re.S)
_PARAMETER = re.compile(r';([\w-]+)=(?:"([^"]*)"|([^;]*))')
_ESCAPE = re.compile(r"\\([\\;,:nN])")
# Exchange leaves the colon in a zone's name unquoted: DTSTART;TZID=(UTC-05:00) Eastern Time:20260101T190000.
_UNQUOTED_ZONE = re.compile(r"(?<=;TZID=)(\((?:UTC|GMT)[+-]\d\d[:.]\d\d\)[^:]{0,100})")


class Property(NamedTuple):
    value: str
    parameters: str

    def parameter(self, wanted: str) -> str:
        found = (quoted or bare for name, quoted, bare in _PARAMETER.findall(self.parameters) if name.upper() == wanted)
        return next(found, "")


@dataclass
class Component:
    name: str
    line: int
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list["Component"] = field(default_factory=list)

    def every(self, name: str) -> list[Property]:
        return [found for found in self.properties.get(name, ()) if found.value]

    def first(self, name: str) -> Property | None:
        return next(iter(self.every(name)), None)

    def text(self, name: str) -> str:
        found = self.first(name)
        return unescaped(found.value) if found else ""


def unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], value)


def read_components(text: str) -> list[Component]:
    """The file's calendars. One that is cut short is refused, since its missing events would look withdrawn."""
    top = Component("", 0)
    inside = [top]
    for number, line in _unfolded(_UNQUOTED_ZONE.sub(r'"\1"', text)):
        if not (parts := _LINE.match(line)):
            continue
        name, value = parts[1].upper(), parts[3].strip()
        if name == "BEGIN":
            if value.upper() == inside[-1].name == "VEVENT":
                inside.pop()
            inside[-1].children.append(Component(value.upper(), number))
            inside.append(inside[-1].children[-1])
            if len(inside) > DEEPEST + 1:
                raise SourceError(f"line {number}: components are nested over {DEEPEST} deep")
        elif name == "END":
            while any(component.name == value.upper() for component in inside[1:]):
                inside.pop()
        else:
            inside[-1].properties.setdefault(name, []).append(Property(value, parts[2]))
    if len(inside) > 1:
        raise SourceError("the calendar is cut short: it has no END:VCALENDAR. Download it again")
    return top.children


def _unfolded(text: str) -> Iterator[tuple[int, str]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MOST_LINES:
        raise SourceError(f"it is over the limit of {MOST_LINES:,} lines: export a shorter period")
    first, pieces = 1, []
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith((" ", "\t")):
            pieces.append(line[1:])
        elif line:
            yield first, "".join(pieces)
            first, pieces = number, [line]
    yield first, "".join(pieces)
