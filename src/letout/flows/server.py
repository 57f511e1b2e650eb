"""The Prefect server that a run reports to: the user's own, or one in this process, with its state in the store.

Prefect reads its settings as it is imported, so this module imports it only once they are in place.
"""

import asyncio
import logging
import os
import re
import secrets
import shutil
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from letout.core.errors import InputError, LetoutError
from letout.store.files import replacing
from letout.store.root import Store

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
# Prefect's log goes to its UI, and the terminal gets our own few lines. The environment can say otherwise.
QUIET = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
}
STOP_SECONDS = 15


@dataclass(frozen=True)
class Server:
    ui: str | None
    login: Path | None = None  # the file that holds our own server's password


@contextmanager
def prefect_server(store: Store, ui_port: int | None = None) -> Iterator[Server]:
    """Our own has a scheduler and a UI if `ui_port` is given. If not, it also stands in for a user's that is down."""
    home = store.path / "prefect"
    _configure(home)
    from prefect.settings import get_current_settings

    if get_current_settings().api.url:
        if ui_port is not None or _answers():
            with _in_one_message("Check PREFECT_API_URL, and your key"):
                yield Server(get_current_settings().ui_url)
            return
        print("Your Prefect server does not answer, so this run is recorded in the store instead.", file=sys.stderr)
    advice = f"Is the disk full? If not, remove {home}: it holds only Prefect's record of runs"
    with _in_one_message(advice), _own_server(home, ui_port) as server:
        yield server


@contextmanager
def _in_one_message(advice: str) -> Iterator[None]:
    from httpx import HTTPError
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except (HTTPError, DBAPIError, ChildProcessError) as error:
        problem = re.split(r" for url|\n", str(error))[0] or type(error).__name__
        raise LetoutError(f"Prefect's server failed: {problem}. {advice}") from None


def _configure(home: Path) -> None:
    # `prefect cloud login` saves its key in the usual home, which the store is about to replace.
    profiles = Path(os.environ.get("PREFECT_HOME", "~/.prefect"), "profiles.toml").expanduser()
    for name, value in (QUIET | {"PREFECT_PROFILES_PATH": str(profiles)}).items():
        os.environ.setdefault(name, value)
    # Or a log that the server refuses is printed, before our own message.
    logging.raiseExceptions = False
    home.mkdir(mode=0o700, exist_ok=True)
    bypass = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    _set(NO_TELEMETRY | {"PREFECT_HOME": str(home), "no_proxy": f"{bypass},127.0.0.1".lstrip(",")})


def _set(variables: dict[str, str]) -> None:
    """In the environment, so that the processes of scheduled runs have them too."""
    os.environ.update(variables)
    from prefect.context import refresh_global_settings_context

    refresh_global_settings_context()


def _answers() -> bool:
    from prefect import get_client

    with get_client(httpx_settings={"timeout": 5}, sync_client=True) as client:
        return client.api_healthcheck() is None


@contextmanager
def _own_server(home: Path, ui_port: int | None) -> Iterator[Server]:
    """A thread and not Prefect's own child process, which is slow to start and outlives a run that is killed."""
    try:
        listener = socket.create_server(("127.0.0.1", ui_port or 0))
    except OSError as error:
        raise InputError(f"cannot listen on port {ui_port}: {error.strerror}. Choose another with --port") from None
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    database, login = home / "prefect.db", home / "login"
    with FileLock(home / "setup.lock"):
        if not database.exists():
            _create_database(database)
        if not login.exists():
            with replacing(login) as draft:
                draft.touch(0o600)
                draft.write_text(f"letout:{secrets.token_urlsafe(18)}", encoding="utf-8")
    # Whoever can reach a Prefect server can have it run code, and any web page can reach loopback.
    password = login.read_text(encoding="utf-8").strip()
    _set(
        {
            "PREFECT_API_URL": f"{address}/api",
            "PREFECT_API_AUTH_STRING": password,
            "PREFECT_API_KEY": "",
            "PREFECT_SERVER_API_AUTH_STRING": password,
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": _connection(database),
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_UI_API_URL": f"{address}/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        }
    )
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=ui_port is None)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        thread.join(0.02)
        if not thread.is_alive():
            raise ChildProcessError("it did not start")
    try:
        yield Server(None if ui_port is None else address, login)
    finally:
        _deliver_logs()
        server.should_exit = True
        thread.join(STOP_SECONDS)


def _deliver_logs() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        worker.drain_all(timeout=STOP_SECONDS)


def _create_database(database: Path) -> None:
    """Prefect's migrations take seconds and cannot be resumed, so an empty database is made once, and copied whole."""
    empty = user_cache_path("letout") / f"prefect-{version('prefect')}-empty.db"
    with replacing(database) as draft:
        if empty.exists():
            shutil.copyfile(empty, draft)
            return
        _set({"PREFECT_SERVER_DATABASE_CONNECTION_URL": _connection(draft)})
        asyncio.run(_migrate())
        with suppress(OSError), replacing(empty) as copy:
            shutil.copyfile(draft, copy)


async def _migrate() -> None:
    from prefect.server.database import provide_database_interface

    interface = provide_database_interface()
    await interface.create_db()
    engine = await interface.engine()
    async with engine.connect() as connection:
        await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    await engine.dispose()


def _connection(database: Path) -> str:
    return f"sqlite+aiosqlite:///{database}"
