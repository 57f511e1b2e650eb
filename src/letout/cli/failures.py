"""Telling of what failed, and the exit status when the rest went on."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from typer import Exit

from letout.core.words import printable

if TYPE_CHECKING:
    from letout.api.project import Project
    from letout.core.errors import LetoutError
    from letout.core.settings import Site

# Done, but a source or a site failed.
PARTLY_DONE = 3


def complain(problem: object) -> None:
    print(f"letout: {problem}", file=sys.stderr)


def exit_if_problems(problems: Sequence[str]) -> None:
    for problem in problems:
        complain(printable(problem))
    if problems:
        raise Exit(PARTLY_DONE)


def tell_of_stale_sources(project: "Project", as_of: str | None) -> None:
    from letout.api.catalogue import source_troubles

    for trouble in source_troubles(project, as_of):
        complain(printable(trouble))


class Failures:
    def __init__(self) -> None:
        self._any = False

    def __call__(self, site: "Site", error: "LetoutError") -> None:
        self._any = True
        complain(f"{site.id} failed: {error}")

    def exit_if_any(self) -> None:
        if self._any:
            raise Exit(PARTLY_DONE)
