"""Replies kept for conditional requests. A file is named by a digest, so no URL is stored."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from letout.scrapers.web.messages import Reply
from letout.store.files import replacing

VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
UNUSED_LIFE_S = 30 * 86_400


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        for path in folder.glob("*.reply"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - UNUSED_LIFE_S:
                    path.unlink()

    def recall(self, url: str) -> Reply | None:
        try:
            head, _, body = self._path(url).read_bytes().partition(b"\n")
            headers = dict(json.loads(head))
            self._path(url).touch()
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return Reply(url, 200, headers, body) if headers.get("digest") == sha256(body).hexdigest() else None

    def keep(self, reply: Reply) -> None:
        headers = {name: reply.headers[name] for name in ("content-type", *VALIDATORS) if name in reply.headers}
        if headers.keys() & VALIDATORS.keys() and "no-store" not in reply.headers.get("cache-control", ""):
            head = json.dumps({**headers, "digest": sha256(reply.body).hexdigest()})
            with replacing(self._path(reply.url)) as draft:
                draft.write_bytes(head.encode() + b"\n" + reply.body)

    def _path(self, url: str) -> Path:
        return self._folder / f"{sha256(url.encode(errors='replace')).hexdigest()}.reply"


def conditions(kept: Reply) -> dict[str, str]:
    return {header: kept.headers[name] for name, header in VALIDATORS.items() if name in kept.headers}
