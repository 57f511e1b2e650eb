"""Weather from Open-Meteo: its history, and its forecast with the time of issue."""

import os
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from letout.core.errors import InputError, SourceError
from letout.core.series import DAY, HOUR, WEATHER_COLUMNS
from letout.core.settings import Site
from letout.readers.open_meteo import VARIABLES, read_hours, whole_days
from letout.scrapers.documents import parsed_json, with_query
from letout.scrapers.web import Client

KEY_VARIABLE = "OPEN_METEO_API_KEY"
HOSTS = {"forecast": "api.open-meteo.com", "archive": "archive-api.open-meteo.com"}
# The archive runs five days late, so the forecast's own record of the last week follows it.
PAST_DAYS, FORECAST_DAYS = 7, 16
ARCHIVE_BEGINS = date(1940, 1, 1)
LONGEST_REQUEST = timedelta(days=1826)


def fetch_weather(
    site: Site, zone: ZoneInfo, now: datetime, client: Client | None = None, since: date | None = None
) -> pd.DataFrame:
    """Hourly weather: observed from `since`, or for the last week, up to yesterday; then the forecast."""
    if site.latitude is None or site.longitude is None:
        raise InputError(f'sites.{site.id}: weather = "open-meteo" needs the site\'s latitude and longitude: add them')
    try:
        ask = _asker(site, client or Client())
        recent = ask("forecast", past_days=PAST_DAYS, forecast_days=FORECAST_DAYS)
        if recent.empty:
            raise SourceError("the forecast is empty")
        # Replies begin at midnight GMT, and their first row only carries the sums of the hour before.
        begins = (recent["time"].iloc[0] + HOUR).floor("D")
        spans = _spans(since, begins.date()) if since else ()
        older = [ask("archive", start_date=first, end_date=last) for first, last in spans]
    except SourceError as error:
        raise SourceError(f"Open-Meteo: {error}") from None
    # A run as of an earlier day still gets today's forecast, which was not known then.
    issued = max(now, min((begins + PAST_DAYS * DAY).to_pydatetime(), datetime.now(UTC))).astimezone(zone)
    table = pd.concat([*older, recent]).groupby("time", as_index=False).last()
    table["time"] = table["time"].dt.tz_convert(zone)
    table["issued"] = pd.Series(issued, table.index).where(table["time"] >= datetime.combine(issued, time(), zone))
    return whole_days(table)[list(WEATHER_COLUMNS)].reset_index(drop=True)


def _spans(since: date, until: date) -> Iterator[tuple[date, date]]:
    # East of Greenwich, a local day begins on the day before.
    first = max(ARCHIVE_BEGINS, since - timedelta(days=1))
    while first < until:
        yield first, min(first + LONGEST_REQUEST, until)
        first += LONGEST_REQUEST + timedelta(days=1)


def _asker(site: Site, client: Client) -> Callable[..., pd.DataFrame]:
    query = {"latitude": f"{site.latitude:.4f}", "longitude": f"{site.longitude:.4f}", "hourly": ",".join(VARIABLES)}
    key = "" if site.weather_url else os.environ.get(KEY_VARIABLE, "").strip()
    query |= {"apikey": key} if key else {}

    def ask(endpoint: str, **more: object) -> pd.DataFrame:
        base = site.weather_url or f"https://{'customer-' if key else ''}{HOSTS[endpoint]}"
        visit = client.visit(f"{base.rstrip('/')}/v1/{endpoint}")
        visit.secrets.add(key)
        url = with_query(visit.home.url, query | {name: str(value) for name, value in more.items()})
        return read_hours(parsed_json(visit.call(url).body))

    return ask
