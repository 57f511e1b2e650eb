"""Settings for understanding event text."""

from letout.core.records import EventType
from letout.core.settings.base import OneOrMany, Section


class VenueSettings(Section):
    """How posts name a site's venue, and which accounts speak for it."""

    aliases: OneOrMany[str] = ()
    accounts: OneOrMany[str] = ()


class TextSettings(Section):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    type_examples: dict[EventType, OneOrMany[str]] = {}
