"""A file's bytes and text. Light to import, as it comes before knowing what a file is."""

from pathlib import Path

from letout.core.errors import InputError

MAX_BYTES = 500_000_000


def check_size(name: str, size: int, limit: int = MAX_BYTES, unit: str = "bytes") -> None:
    if size > limit:
        raise InputError(f"{name}: holds over {limit:,} {unit}. Keep only the rows and columns that are needed")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path, which is relative to the settings file") from None


def storable(text: str) -> str:
    """JSON can spell half of an emoji, which nothing can encode."""
    return text.encode(errors="replace").decode()


def decoded(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", "windows-1252", "latin-1"]
    return (UnicodeDammit(data, user_encodings=encodings).unicode_markup or "") if data else ""
