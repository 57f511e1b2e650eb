"""letout.toml, checked."""

from letout.core.settings.loading import load_settings
from letout.core.settings.project import Settings, Site

__all__ = ["Settings", "Site", "load_settings"]
