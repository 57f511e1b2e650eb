"""Reading letout.toml, with one message for what is wrong in it."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from letout.core.errors import InputError
from letout.core.settings.project import Settings


def load_settings(path: Path) -> Settings:
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Write one with `letout init`, or name yours with -c") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    return checked_settings(given, str(path), path.resolve().parent)


def checked_settings(given: dict[str, Any], name: str, folder: Path) -> Settings:
    try:
        return Settings.model_validate(given, context={"folder": folder})
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"])
        problem = "is missing: add it" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, (name, key, problem)))) from None
