"""Asking a language model: from the cache if it can, or else from a child process that holds torch."""

import atexit
import functools
import json
import os
import subprocess
import sys
import threading
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from letout.core.errors import LetoutError
from letout.core.progress import tracked
from letout.store.answers import recall, remember

BATCH = 128
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}


class _Worker:
    """Starts on the first question and stays until this process ends."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, task: str, model: str, texts: Sequence[str]) -> list[bytes]:
        with self._turn:
            try:
                reply = json.loads(self._exchange(json.dumps({"task": task, "model": model, "texts": texts})))
            except BaseException as error:
                # An unread reply would be taken for the answer to the next question.
                self._stop()
                if isinstance(error, OSError | ValueError):
                    raise LetoutError(f'the process that runs "{model}" stopped: is memory short?') from None
                raise
        if "error" in reply:
            raise LetoutError(
                f'cannot run the model "{model}": {reply["error"]} A model is downloaded once, when first needed; '
                "without a network, name a folder that holds it under [text] in the settings"
            )
        return [b64decode(answer) for answer in reply["answers"]]

    def _exchange(self, question: str) -> bytes:
        if self._child is None or self._child.poll() is not None:
            self._stop()
            # -P keeps files in the user's folder from standing in for modules.
            self._child = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=QUIET | dict(os.environ),
                start_new_session=True,
            )
            atexit.register(self._stop)
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(f"{question}\n".encode())
        self._child.stdin.flush()
        return self._child.stdout.readline()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(OSError), child:
                child.kill()


# By process id, as a forked process must not share its parent's pipes.
_workers: dict[int, _Worker] = {}


def _cache_name(task: str, model: str) -> str:
    """The spaCy pipeline is ours, so its answers hold only for as long as its rules are the same."""
    return f"{task} {model} {_rules()}" if task == "phrases" else f"{task} {model}"


@functools.cache
def _rules() -> str:
    files = (Path(__file__).with_name(name) for name in ("phrases.py", "phrases.toml"))
    return blake2b(b"".join(file.read_bytes() for file in files), digest_size=8).hexdigest()


def answers(task: str, model: str, texts: Sequence[str], cache: Path | None) -> list[bytes]:
    """The model's answer for each text. Each batch is kept as it is done, so that a killed run loses little."""
    distinct = list(dict.fromkeys(texts))
    known = recall(cache, _cache_name(task, model), distinct) if cache and distinct else {}
    # Texts of like length need little padding.
    lacking = sorted((text for text in distinct if text not in known), key=len)
    batches = [lacking[first : first + BATCH] for first in range(0, len(lacking), BATCH)]
    for batch in tracked(batches, f"Reading {len(lacking):,} texts: {task}") if batches else ():
        worker = _workers.setdefault(os.getpid(), _Worker())
        fresh = dict(zip(batch, worker.ask(task, model, batch), strict=True))
        if cache:
            remember(cache, _cache_name(task, model), fresh)
        known |= fresh
    return [known[text] for text in texts]
