"""The stretch of a page that holds one listing."""

from dataclasses import dataclass

from letout.scrapers.pages.dates import Mention


@dataclass(slots=True)
class Card:
    start: int
    end: int
    mentions: list[Mention]
    shape: str  # shared by the cards of one list
    alone: bool = False  # it has no neighbour of its kind
