"""What every table of letout.toml has in common."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                near = get_close_matches(key[:60].lower(), cls.model_fields, n=1, cutoff=0.5)
                hint = f'did you mean "{near[0]}"?' if near else f"the known ones are {', '.join(cls.model_fields)}"
                raise ValueError(f'unknown key "{key[:60]}": {hint}')
        return given


def is_url(location: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+://", location) is not None


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    if re.search(r"[\x00-\x1f]", str(path)):  # TOML reads the \n of "data\new.csv" as a line break
        raise ValueError("write paths with / in place of \\")
    return Path((info.context or {}).get("folder", "")) / path.expanduser()


def _url_or_beside_settings(location: str, info: ValidationInfo) -> str:
    return location if is_url(location) else str(_beside_settings(Path(location), info))


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


FilePath = Annotated[Path, AfterValidator(_beside_settings)]
Location = Annotated[str, AfterValidator(_url_or_beside_settings)]
OneOrMany = Annotated[tuple[T, ...], BeforeValidator(_listed)]
