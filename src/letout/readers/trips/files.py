"""Which files a user's paths, folders and patterns name."""

import glob
from collections.abc import Iterable
from pathlib import Path

from letout.core.errors import InputError

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")


def trip_files(locations: Iterable[str | Path]) -> list[Path]:
    """Each file once, however many of the locations name it."""
    found: dict[Path, Path] = {}
    for location in locations:
        path = Path(location).expanduser()
        matches = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        files = [file for match in matches for file in (_inside(match) if match.is_dir() else [match])]
        if not files:
            raise InputError(f"{location}: no such trip file. Name CSV, gzip or Parquet files, or their folder")
        for file in files:
            found.setdefault(file.resolve(), file.absolute())
    return list(found.values())


def _inside(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.name.lower().endswith(SUFFIXES)
        and file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
