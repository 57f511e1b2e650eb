"""What a calendar is, told by its first bytes: names and Content-Type headers mislead."""

import re
from typing import Literal

Form = Literal["iCalendar", "feed", "page", "json", "table"]

HEAD = 8192
_PROLOGUE = re.compile(rb"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype (?!html)[^>\[]*(?:\[.*?\]\s*)?>)*+", re.S)
_BINARY_TABLES = (b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")


def form_of(body: bytes) -> Form:
    if body.startswith(_BINARY_TABLES):
        return "table"
    # Dropping NULs and byte-order marks lets the same patterns see UTF-16.
    head = body[:HEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if re.search(rb"(?:\A|[\r\n])begin:v(?:calendar|event)", head) and not head.startswith((b"<!doctype", b"<html")):
        return "iCalendar"
    if re.match(rb'\{\s*["}]|\[\s*[{\[\]]', head):
        return "json"
    content = _PROLOGUE.sub(b"", head, count=1)
    if re.match(rb"<(?:\w+:)?(?:rss|feed|rdf)\b", content):
        return "feed"
    return "page" if head.startswith(b"<") or re.search(rb"<(?:!doctype html|html|body)\b", head) else "table"
