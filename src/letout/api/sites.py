"""Doing one job for each of a project's sites, so that one's failure leaves the others' results whole."""

from collections.abc import Callable
from typing import TypeVar

from letout.api.project import Project
from letout.core.errors import LetoutError
from letout.core.progress import tracked
from letout.core.settings import Site

T = TypeVar("T")
OnFailure = Callable[[Site, LetoutError], None]


def each_site(project: Project, job: Callable[[Site], T], doing: str | None, on_failure: OnFailure | None) -> list[T]:
    """Without `on_failure` the first failure is raised. With it, a failure is raised only if no site is left."""
    results: list[T] = []
    for site in tracked(project.sites, doing) if doing else project.sites:
        try:
            results.append(job(site))
        except LetoutError as error:
            if on_failure is None or (not results and site is project.sites[-1]):
                raise
            on_failure(site, error)
    return results
