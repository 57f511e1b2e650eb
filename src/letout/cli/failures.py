"""Telling of the sites that failed while the others went on."""

import sys
from typing import TYPE_CHECKING

from typer import Exit

from letout.cli.options import PARTLY_DONE

if TYPE_CHECKING:
    from letout.core.errors import LetoutError
    from letout.core.settings import Site


class Failures:
    def __init__(self) -> None:
        self._any = False

    def __call__(self, site: "Site", error: "LetoutError") -> None:
        self._any = True
        print(f"letout: {site.id} failed: {error}", file=sys.stderr)

    def exit_if_any(self) -> None:
        if self._any:
            raise Exit(PARTLY_DONE)
