"""A first letout.toml."""

from importlib.resources import files
from pathlib import Path

from letout.core.clock import zone_named
from letout.core.errors import InputError


def init(config: str | Path = "letout.toml", timezone: str = "America/New_York") -> Path:
    """Write commented settings for one site. An existing file is never replaced."""
    path = Path(config)
    text = files("letout.api").joinpath("starter.toml").read_text("utf-8").replace("ZONE", zone_named(timezone).key)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: already exists, and is left as it is. Name a new file with -c") from None
    return path
