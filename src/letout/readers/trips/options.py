"""A command's options, laid over a site's settings for trips."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from letout.core.errors import InputError
from letout.core.settings import Site


def amended(
    site: Site, trips: str | Path | Sequence[str | Path], columns: Mapping[str, str] | None, **settings: object
) -> Site:
    """The site with the options that were given. Their paths are relative to the working folder."""
    given = {name: str(value) if isinstance(value, Path) else value for name, value in settings.items()}
    given["trips"] = trips or None
    given["trip_columns"] = columns and site.trip_columns.model_dump() | dict(columns)
    given = {name: value for name, value in given.items() if value not in (None, {})}
    try:
        checked = Site.model_validate({"id": site.id, "name": site.name, **given})
    except ValidationError as errors:
        error = errors.errors()[0]
        raise InputError(f"{error['loc'][0]}: {error['msg'].removeprefix('Value error, ')}") from None
    return site.model_copy(update={name: getattr(checked, name) for name in given})
