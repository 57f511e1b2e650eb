"""Settings for reading a site's tables."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from letout.core.settings.base import OneOrMany, Section


class TableSettings(Section):
    count_column: str | None = Field(None, description="The column of the counts file that holds this site's demand.")
    count_site: OneOrMany[Annotated[str, BeforeValidator(str)]] = Field(
        (), description="This site's name or stop id in a counts file that lists many. Several are added up."
    )
    add_rows: bool = Field(False, description="Add up rows with one time, such as those for each fare or direction.")
    time_marks: Literal["start", "end"] | None = Field(
        None, description="Which end of its slot a count's time names. Default: the start, unless the file says."
    )
    day_first: bool | None = Field(None, description="Whether 03/04/2024 is 3 April, where the file does not show it.")
    decimal: Literal[".", ","] | None = Field(None, description="The counts' decimal mark, where 1.234 is unclear.")
