"""The objects in a JSON or JSON Lines file."""

import json
import re
from pathlib import Path
from typing import Any

from letout.core.errors import InputError
from letout.readers.raw import decoded, read_bytes

Record = dict[str, Any]

# What reading a field raises when JSON has another shape than its format promises.
MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, OverflowError)

# X's archive is a script that assigns the list to a variable.
_ASSIGNMENT = re.compile(r"\A\s*window\.YTD\.[\w.]+\s*=")
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\x1e]*")


def read_records(path: Path) -> list[tuple[str, Record]]:
    """Each object of the file, after the words that place it in a message: "posts.jsonl, line 3"."""
    return records_in(decoded(read_bytes(path)), str(path))


def records_in(text: str, name: str) -> list[tuple[str, Record]]:
    text = _ASSIGNMENT.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    decoder = json.JSONDecoder(strict=False)
    records: list[tuple[str, Record]] = []
    line, start, end = 1, 0, 0
    while (between := _BETWEEN.match(text, end)) and between.end() < len(text):
        line += text.count("\n", start, between.end())
        start, where = between.end(), f"{name}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # An object on one line that lacks its end is noticed only on the next.
            at = error.lineno if text[start : start + 2].strip() in ("{", "[", "[{") else line
            problem = error.msg.removesuffix(" at").removesuffix(" starting")
            raise InputError(f"{name}, line {at}: is not JSON ({problem}). Write one object on each line") from None
        except (RecursionError, ValueError):
            raise InputError(f"{where}: is nested too deep, or holds too long a number. Remove it") from None
        items = [(f"{where}, item {n}", one) for n, one in enumerate(value, 1)] if isinstance(value, list) else None
        for place, item in [(where, value)] if items is None else items:
            if not isinstance(item, dict):
                raise InputError(f'{place}: is not a JSON object. Write it as {{"id": ..., "text": ...}}')
            records.append((place, item))
    return records
