"""The store's folder and its format version."""

from dataclasses import dataclass
from pathlib import Path

from letout.core.errors import InputError
from letout.store.files import write_text

FORMAT = 1


@dataclass(frozen=True)
class Store:
    path: Path

    @classmethod
    def open(cls, path: Path) -> "Store":
        marker = path / "format"
        if not marker.exists():
            write_text(marker, f"{FORMAT}\n")
        elif (found := marker.read_text(encoding="utf-8").strip()) != str(FORMAT):
            raise InputError(
                f"{path}: this store has format {found}, and this letout reads format {FORMAT}. "
                "Upgrade letout, or name another store with --store"
            )
        return cls(path.resolve())
