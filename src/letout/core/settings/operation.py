"""Settings for the nightly run."""

from datetime import time
from typing import Any

from pydantic import Field, field_validator

from letout.core.clock import time_of_day
from letout.core.settings.base import Section, is_url


class NightlySettings(Section):
    days: int = Field(7, ge=1, le=14, description="Days ahead to forecast and plan.")
    at: time = Field(time(4), description="The local time at which `letout schedule` runs.")
    explain_days: int = Field(7, ge=0, le=60, description="How many of the last days with counts to explain.")
    refit_days: int = Field(7, ge=1, description="Refit a site's model once this many days of new counts have come.")
    dask: str | None = Field(None, description='"local" for a cluster on this machine, or a scheduler\'s address.')
    webhook: str | None = Field(
        None, repr=False, description="A URL that is sent the actions and failures when they change. Takes ${NAME}."
    )

    @field_validator("at", mode="before")
    @classmethod
    def _clock_time(cls, given: Any) -> time:
        return given if isinstance(given, time) else time_of_day(str(given))

    @field_validator("dask")
    @classmethod
    def _local_or_address(cls, given: str) -> str:
        if given.lower() != "local" and not given.rpartition(":")[2].isdecimal():
            raise ValueError('write "local", or the scheduler\'s address, such as "tcp://10.0.0.5:8786"')
        return "local" if given.lower() == "local" else given

    @field_validator("webhook")
    @classmethod
    def _web_address(cls, given: str) -> str:
        if not is_url(given) and not (given.startswith("${") and given.endswith("}")):
            raise ValueError('write a URL, or "${NAME}" for an environment variable that holds one')
        return given
