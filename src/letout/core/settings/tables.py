"""Settings for reading a site's tables."""

from letout.core.settings.base import Section


class TableSettings(Section):
    count_column: str | None = None
    day_first: bool | None = None
