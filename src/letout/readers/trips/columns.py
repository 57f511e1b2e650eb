"""Which column of a trip table holds what."""

import re
from collections.abc import Sequence
from functools import cache

from letout.core.settings.places import TripColumns
from letout.readers.headers import key, keys

ENDS = ("pickup", "dropoff")

_SIDES = {
    "pickup": "(?:[tl]pep|trip)?(?:pickup|pu|start|started|origin|from|departure)",
    "dropoff": "(?:[tl]pep|trip)?(?:dropoff|do|end|ended|stop|destination|dest|to|arrival)",
}
_FIELDS = {
    "time": "(?:datetime|timestamp|time|at|ts)",
    "date": "date",
    "longitude": "(?:station|centroid|location)?(?:longitude|long|lon|lng)",
    "latitude": "(?:station|centroid|location)?(?:latitude|lat)",
    "zone": "(?:locationid|zoneid|zone|stationid|stopid|communityarea|station)",
}
# Tables that record only where trips began leave the side out.
_BARE = {
    "pickup_time": "datetime|timestamp|time",
    "pickup_date": "date",
    "pickup_longitude": "longitude|long|lon|lng",
    "pickup_latitude": "latitude|lat",
    "pickup_zone": "locationid|zoneid|zone",
    "polyline": "polyline",
}


def find_columns(headers: Sequence[str], named: TripColumns) -> dict[str, int]:
    """The position of each column that is there. The user's names come first, then the usual ones."""
    plain = list(map(key, headers))
    bare = [keys(header)[1] for header in headers]
    chosen = {role: key(header) for role, header in named_columns(named).items()}
    found = {role: plain.index(header) for role, header in chosen.items() if header in plain}
    for role, pattern in _patterns():
        fitting = [at for at, header in enumerate(bare) if pattern.fullmatch(header) and at not in found.values()]
        if fitting:
            found.setdefault(role, fitting[0])
    for end in ENDS:
        if f"{end}_time" not in found and f"{end}_date" in found:
            found[f"{end}_time"] = found.pop(f"{end}_date")
    return found


def named_columns(named: TripColumns) -> dict[str, str]:
    return named.model_dump(exclude={"timezone"}, exclude_none=True)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    sided = [(f"{end}_{field}", _SIDES[end] + ending) for end in ENDS for field, ending in _FIELDS.items()]
    return [(role, re.compile(pattern)) for role, pattern in (*sided, *_BARE.items())]
