"""Keeping keys out of names, messages and stored text, even keys that are pasted inside a URL."""

import os
import re
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from letout.core.errors import SourceError
from letout.core.settings.base import is_url

# A pattern and not urlsplit, which refuses a mistyped URL with a message that quotes it.
_URL = re.compile(r"(?P<scheme>[^:]*://)(?:(?P<user>[^/]*|[^/:]*:(?!\d*/)[^?]*)@)?(?P<host>[^/?#]*)(?P<rest>[^#]*)")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?]+)=([^&]*)")
_CREDENTIAL = re.compile(r"api.?key|(access|auth|api).?token|client.?id|secret|passw|pwd|signature|^sig$", re.I)
# These may also be what tells one calendar from another.
_PERHAPS_CREDENTIAL = re.compile(
    r"key(?!word)|token|auth(?!or)|pass|session|credential|hash|jwt|^(k|code|app.?id)$", re.I
)
# Private calendar addresses carry a long run of letters mixed with digits, or a UUID.
_RANDOM_RUN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w-]{16,}", re.I | re.A)
_MIXED = re.compile(r"[a-zA-Z]\d|\d[a-zA-Z]|[a-z][A-Z]")
# A shorter value would be found by chance in ordinary text.
SHORTEST_KEY = 6


def source_name(location: str) -> str:
    """What a source is called in messages, reports and the store. Renewing a named key does not change it."""
    url = _URL.match(location) if is_url(location) else None
    if url is None:
        return location
    rest = _PARAMETER.sub(_masked_parameter, url["rest"])
    rest = _RANDOM_RUN.sub(lambda run: _mask(run[0]) if _looks_random(run[0]) else run[0], rest)
    return f"{url['scheme']}{url['host']}{rest}"


def from_environment(name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    # A key that was written where its variable's name belongs must not be repeated.
    shown = name if re.fullmatch(r"[A-Z_]+\d{0,2}", name) else "that the settings name"
    raise SourceError(f"the environment variable {shown} is not set: put the key in it")


class Secrets:
    """The keys used in reading one source, to be struck from whatever its server echoes."""

    def __init__(self) -> None:
        self._keys: set[str] = set()

    def add(self, key: str) -> str:
        if len(key) >= SHORTEST_KEY:
            self._keys |= {key, quote(key, safe=""), quote_plus(key), unquote(key), unquote_plus(key)}
            self._keys.add(key.encode(errors="replace").decode("latin-1"))  # as struck_bytes sees it
        return key

    def filled(self, url: str) -> str:
        """The URL with its ${NAME}s filled in. Those, and the keys written in it, are secret from then on."""
        if parts := _URL.match(url):
            user, _, password = (parts["user"] or "").partition(":")
            for key in (password or user, *_keys_in(parts["rest"])):
                self.add(key)
        return _VARIABLE.sub(lambda name: quote(self.add(from_environment(name[1])), safe=""), url)

    def struck(self, text: str) -> str:
        for key in sorted(self._keys, key=len, reverse=True):
            text = text.replace(key, "***")
        return text

    def struck_bytes(self, body: bytes) -> bytes:
        """For a body whose reader may quote a part of it, and so a part of a key, in a message."""
        return self.struck(body.decode("latin-1")).encode("latin-1") if self._keys else body


def _keys_in(rest: str) -> Iterable[str]:
    for name, value in _PARAMETER.findall(rest):
        if _CREDENTIAL.search(name) or (_PERHAPS_CREDENTIAL.search(name) and not value.isalpha()):
            yield value
    yield from filter(_looks_random, _RANDOM_RUN.findall(rest))


def _looks_random(run: str) -> bool:
    return len(_MIXED.findall(run)) >= 4 or any(len(word) >= 24 for word in re.split("[-_]", run))


def _masked_parameter(parameter: re.Match[str]) -> str:
    name, value = parameter.groups()
    if _VARIABLE.fullmatch(value):
        return parameter[0]
    if _CREDENTIAL.search(name):
        return f"{name}=***"
    return f"{name}={_mask(value)}" if _PERHAPS_CREDENTIAL.search(name) else parameter[0]


def _mask(key: str) -> str:
    """Enough of a digest to tell two private addresses apart, and too little to confirm a guess."""
    return f"***{sha256(key.encode(errors='replace')).hexdigest()[:4]}"
