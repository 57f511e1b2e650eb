"""Countries and their subdivisions, as the holidays library names them."""

import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches


def country_code(name: str) -> str:
    """The two-letter code, from any code or the English name."""
    from holidays.registry import COUNTRIES

    codes = {_plain(spelling): entry[1] for entry in COUNTRIES.values() for spelling in entry}
    if _plain(name) not in codes:
        example = _nearest(name, codes) or "US"
        raise ValueError(f'no public holidays are known for "{name}": use an ISO country code, such as "{example}"')
    return codes[_plain(name)]


def subdivision_code(name: str, country: str | None) -> str:
    """The code of a state, province or region, from its code, its name, or the form "AU-VIC"."""
    if country is None:
        raise ValueError('needs a country: add one, such as country = "US"')
    from holidays import country_holidays

    calendar = country_holidays(country)
    codes = {_plain(alias): code for alias, code in calendar.subdivisions_aliases.items()}
    codes |= {_plain(prefix + code): code for prefix in (country, "") for code in calendar.subdivisions}
    if _plain(name) in codes:
        return codes[_plain(name)]
    if not codes:
        raise ValueError(f"the public holidays of {country} are the same everywhere: remove it")
    near = _nearest(name, codes)
    hint = f'did you mean "{near}"?' if near else f"choose from {', '.join(calendar.subdivisions)}"
    raise ValueError(f'{country} has no "{name}": {hint}')


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _nearest(name: str, codes: Mapping[str, str]) -> str | None:
    return next((codes[near] for near in get_close_matches(_plain(name), codes, n=1, cutoff=0.7)), None)
