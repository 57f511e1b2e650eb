"""The one HTTP client."""

from letout.scrapers.web.addresses import Network
from letout.scrapers.web.client import Client
from letout.scrapers.web.messages import Limits, Reply
from letout.scrapers.web.visit import Visit

__all__ = ["Client", "Limits", "Network", "Reply", "Visit"]
