"""Reading letout.toml, with one message for what is wrong in it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from letout.core.errors import InputError
from letout.core.settings.project import Settings, Site

MAX_BYTES = 10_000_000

# Word processors and web pages put these where TOML needs plain ones.
_LOOKALIKES = "“”‘’\u00a0"
# tomllib's memory grows with the square of a dotted key's depth.
_DEEP_KEY = re.compile(r"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""")


def load_settings(path: Path) -> Settings:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is over {MAX_BYTES:,} bytes, too large for settings. Name letout.toml with -c")
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Write one with `letout init`, or name yours with -c") from None
    except UnicodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name the settings file with -c") from None
    try:
        if _DEEP_KEY.search(text):
            raise RecursionError
        given = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply. Compare it with what `letout init` writes") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}. {_syntax_fix(text, str(error))}") from None
    return checked_settings(given, str(path), path.resolve().parent)


def checked_settings(given: dict[str, Any], name: str, folder: Path) -> Settings:
    try:
        return Settings.model_validate(given, context={"folder": folder})
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"])
        raise InputError(": ".join(filter(None, (name, key, _problem(key, error["type"], error["msg"]))))) from None


def _problem(key: str, kind: str, message: str) -> str:
    if key == "sites":
        return "needs a table for each site, such as [sites.arena] with its counts and calendars below it"
    if kind == "missing":
        return "is missing: add it"
    if unknown := re.search(r'unknown key "(.*?)"', message):
        if key.startswith("sites.") and unknown[1] in Settings.model_fields:
            return f'"{unknown[1]}" is for all sites: move it to the top of the file'
        if not key and unknown[1] in Site.model_fields:
            return f'"{unknown[1]}" is for one site: move it below that site\'s [sites.NAME] line'
    return message.removeprefix("Value error, ")


def _syntax_fix(text: str, message: str) -> str:
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if "\\" in line:
        return "Write paths with / in place of \\"
    if any(character in line for character in _LOOKALIKES):
        return 'Retype its spaces, and its quotes as plain "'
    if "overwrite" in message or "twice" in message:
        return "Give each key and each table once"
    return 'Write each setting as key = "text", key = 12.5, key = true or key = ["a", "list"]'
