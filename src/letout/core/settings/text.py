"""Settings for understanding event text."""

from pydantic import Field

from letout.core.records import EventType
from letout.core.settings.base import OneOrMany, Section


class VenueSettings(Section):
    """How posts name a site's venue, and which accounts speak for it."""

    aliases: OneOrMany[str] = Field(
        default=(), description="Other names of the site's venues, as posts and titles write them."
    )
    accounts: OneOrMany[str] = Field(
        default=(), description="Handles whose posts are the venue's own word, written in full."
    )


class TextSettings(Section):
    encoder: str = Field(
        default="sentence-transformers/all-MiniLM-L6-v2",
        description="The sentence-transformers model: a name or a folder.",
    )
    ner: str = Field(
        default="dslim/distilbert-NER", description="The model that finds names in posts: a name or a folder."
    )
    type_examples: dict[EventType, OneOrMany[str]] = Field(
        default_factory=dict,
        description="Example titles for each type. Titles that hold or resemble one take its type.",
    )
