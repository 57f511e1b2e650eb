"""A run's outputs, put in place together."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from letout.core.errors import LetoutError
from letout.store.root import Store

# No write takes this long, so an older draft was left by a process that was killed.
ABANDONED_SECONDS = 3600


@contextmanager
def only_run(store: Store) -> Iterator[None]:
    """Wait until no other run is using the store. The system frees the lock of a killed one."""
    lock = FileLock(store.path / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for the other run that is using {store.path}", file=sys.stderr)
        lock.acquire()
    try:
        for draft in store.path.rglob(".*.draft"):
            with suppress(OSError):
                if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    draft.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def publishing(out: Path, store: Store) -> Iterator[Path]:
    """Yield a folder to fill. Its files reach `out` only when all are complete, each in one step, pages last."""
    staging = out / f".staging-{sha256(bytes(store.path)).hexdigest()[:8]}"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir(parents=True)
        yield staging
        for path in sorted(staging.iterdir(), key=lambda path: path.suffix == ".html"):
            path.replace(out / path.name)
    except OSError as error:
        raise LetoutError(f"cannot write to {out}: {error.strerror}") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
