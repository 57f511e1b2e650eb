"""One route's calls at a site, on any day that the feed covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from letout.core.errors import InputError
from letout.readers.gtfs.feed import WEEKDAYS, Feed

DAY_SECONDS = 86_400
MOST_NAMED = 20
MAX_CALLS = 1_000_000


def day_start(day: date, zone: ZoneInfo) -> float:
    """The Unix time from which a service day counts: noon less 12 hours, which is not midnight when clocks change."""
    return datetime.combine(day, time(12), zone).timestamp() - DAY_SECONDS / 2


@dataclass(frozen=True, eq=False)
class FeedTimetable:
    feed: Feed
    # `seconds` is when a vehicle calls. `listed` is that time in stop_times.txt, which differs for frequencies.
    calls: pd.DataFrame  # trip_id, service_id, seconds, listed
    covers: tuple[float, float]  # the dates of the feed's service at these stops

    def on(self, day: date) -> np.ndarray:
        """The Unix times of a service day's calls."""
        calendar, exceptions, number = self.feed.calendar, self.feed.exceptions, _number(day)
        usual = calendar[
            calendar[WEEKDAYS[day.weekday()]] & (calendar["start"] <= number) & (number <= calendar["end"])
        ]
        today = exceptions[exceptions["date"] == number]
        running = {*usual["service_id"], *today["service_id"][today["added"]]} - {*today["service_id"][~today["added"]]}
        return day_start(day, self.feed.zone) + self.calls["seconds"][self.calls["service_id"].isin(running)].to_numpy()

    @property
    def undated(self) -> list[str]:
        """The services of those of its trips that no calendar lists, and that therefore never run."""
        return sorted(set(_undated(self.feed, self.calls["service_id"])))

    def require(self, day: date) -> None:
        """Outside its dates a feed says nothing, which is not the same as no service."""
        first, last = self.covers
        if _number(day) > last:
            problem = f"expired on {_written(last)}"
        elif _number(day) < first:
            problem = f"starts on {_written(first)}"
        else:
            return
        raise InputError(
            f"{self.feed.path}: the feed {problem}, so it has no timetable for {day}. "
            "Download one that covers that day, or set headway_minutes in its place"
        )

    def last_day_before(self, moment: datetime) -> date:
        """The last service day with a call before then. Some feeds put the small hours under the next day."""
        earliest = timedelta(seconds=self.calls["seconds"].min())
        return (moment.astimezone(self.feed.zone) - earliest).date()

    def nearest_trip(self, moment: datetime) -> tuple[str, int]:
        """The trip that calls nearest to this time of day, and the time that stop_times.txt lists for that call."""
        local = moment.astimezone(self.feed.zone)
        apart = (self.calls["seconds"].to_numpy() - (local.hour * 3600 + local.minute * 60)) % DAY_SECONDS
        nearest = int(np.minimum(apart, DAY_SECONDS - apart).argmin())
        return self.calls["trip_id"].iat[nearest], round(self.calls["listed"].iat[nearest])


def feed_timetable(
    feed: Feed, stops: Sequence[str], route: str = "", direction: str = "", boarding: bool = True
) -> FeedTimetable:
    """The trips that people can board at these stops or, if not `boarding`, that can bring them there."""
    calls = _calls(feed, _stop_ids(feed, stops))
    at = f"at {', '.join(stops)}"
    if calls.empty:
        raise InputError(f"{feed.path}: no trip calls {at}. Name the stops or stations that serve the site")
    covers = _dates_covered(feed, calls["service_id"])
    if route:
        calls = _named(feed, calls, route, ("route_id", "route_short_name", "route_long_name"), f"route {at}")
    if direction:
        calls = _named(feed, calls, direction, ("direction_id", "trip_headsign"), f"direction of route {route} {at}")
    # A vehicle that calls at two of the site's stops has room for one load.
    calls = calls[calls["boards" if boarding else "alights"]].drop_duplicates("trip_id")
    if calls.empty:
        line = " ".join(filter(None, (route and f"route {route}", direction and f"direction {direction}")))
        fix = "For a route that only brings people, set share = 0 and an arrival_share" if boarding else "Set its share"
        raise InputError(f"{feed.path}: nobody can get {'on' if boarding else 'off'} {line or 'a trip'} {at}. {fix}")
    calls = calls.assign(listed=calls["departure" if boarding else "arrival"].astype(float))
    return FeedTimetable(feed, _with_frequencies(feed, calls), covers)


def _stop_ids(feed: Feed, names: Sequence[str]) -> set[str]:
    stops, found = feed.stops, set()
    for name in names:
        matches = _matching(stops, name, ("stop_id", "stop_code", "stop_name"))
        if matches.empty:
            near = get_close_matches(name, [*stops["stop_name"], *stops["stop_id"]], n=1, cutoff=0.5)
            hint = f'did you mean "{near[0]}"?' if near else "give a stop_id or a stop_name from stops.txt"
            raise InputError(f'{feed.path} has no stop "{name}": {hint}')
        stations = matches["parent_station"].where(matches["parent_station"] != "", matches["stop_id"])
        parents = stations[stations.isin(stops["parent_station"])].unique()
        if len(parents) > 1:
            raise InputError(f'{feed.path} has several stations called "{name}": choose from {_some(parents)}')
        found.update(matches["stop_id"])
    return found | set(stops["stop_id"][stops["parent_station"].isin(found)])


def _calls(feed: Feed, stop_ids: set[str]) -> pd.DataFrame:
    times = feed.stop_times
    rows = times[times["trip_id"].isin(times["trip_id"][times["stop_id"].isin(stop_ids)].unique())]
    rows = rows.sort_values(["trip_id", "sequence"], ignore_index=True)
    first, last = ~rows["trip_id"].duplicated(), ~rows["trip_id"].duplicated(keep="last")
    departure = rows["departure"].fillna(rows["arrival"])
    if (untimed := (first | last) & departure.isna()).any():
        trip = rows["trip_id"][untimed].iloc[0]
        raise InputError(f'{feed.path}: stop_times.txt: trip "{trip}" needs a time at its first and its last stop')
    # Stops between timing points have no time of their own.
    departure = departure.interpolate()
    rows = rows.assign(
        departure=departure,
        arrival=rows["arrival"].fillna(departure),
        sets_out=departure.where(first).ffill(),
        boards=rows["boards"] & ~last,
        alights=rows["alights"] & ~first,
    )
    return rows[rows["stop_id"].isin(stop_ids)].astype({"trip_id": object}).join(feed.trips, "trip_id", how="inner")


def _matching(rows: pd.DataFrame, name: str, columns: Sequence[str]) -> pd.DataFrame:
    exact = rows[rows[columns[0]] == name]
    if len(exact):
        return exact
    return rows[np.any([rows[column].str.casefold() == name.strip().casefold() for column in columns], axis=0)]


def _named(feed: Feed, calls: pd.DataFrame, name: str, columns: Sequence[str], what: str) -> pd.DataFrame:
    matches = _matching(calls, name, columns)
    if matches.empty:
        known = calls[list(columns[:2])].drop_duplicates().itertuples(index=False)
        choices = sorted({f"{key} ({label})" if label not in ("", key) else key for key, label in known})
        raise InputError(f'{feed.path}: "{name}" is no {what}. Choose from {_some(choices)}')
    return matches


def _with_frequencies(feed: Feed, calls: pd.DataFrame) -> pd.DataFrame:
    """A trip in frequencies.txt stands for one at each headway, from its start up to but not at its end."""
    repeated = calls.merge(feed.frequencies, on="trip_id")
    counts = np.ceil((repeated["end"] - repeated["start"]) / repeated["headway"]).clip(lower=0).astype(int)
    if counts.sum() > MAX_CALLS:
        raise InputError(f"{feed.path}: frequencies.txt gives over {MAX_CALLS:,} trips. Check its headway_secs")
    repeated = repeated.loc[repeated.index.repeat(counts)]
    sets_out = repeated["start"] + repeated["headway"] * repeated.groupby(level=0).cumcount()
    single = calls[~calls["trip_id"].isin(feed.frequencies["trip_id"])]
    parts = (
        single.assign(seconds=single["listed"]),
        repeated.assign(seconds=sets_out + repeated["listed"] - repeated["sets_out"]),
    )
    if not any(len(part) for part in parts):
        raise InputError(f"{feed.path}: frequencies.txt ends this route's trips before it starts them. Check end_time")
    columns = ["trip_id", "service_id", "seconds", "listed"]
    return pd.concat([part[columns] for part in parts if len(part)], ignore_index=True)


def _undated(feed: Feed, services: pd.Series) -> pd.Series:
    return services[~services.isin({*feed.calendar["service_id"], *feed.exceptions["service_id"]})]


def _dates_covered(feed: Feed, services: pd.Series) -> tuple[float, float]:
    calendar = feed.calendar[feed.calendar["service_id"].isin(services) & feed.calendar[list(WEEKDAYS)].any(axis=1)]
    added = {*feed.exceptions["date"][feed.exceptions["service_id"].isin(services) & feed.exceptions["added"]]}
    # A few leftover trips are common. Most of them would read as a day with no service.
    undated = _undated(feed, services)
    if 2 * len(undated) > len(services):
        raise InputError(f'{feed.path}: service "{undated.iloc[0]}" has no dates. Add it to calendar.txt')
    if calendar.empty and not added:
        raise InputError(f"{feed.path}: the trips at these stops run on no date. Check calendar.txt")
    if calendar.empty:
        first, last = min(added), max(added)
    else:
        # Feeds list holidays past the end of their usual service, so only an unbroken run of dates lengthens it.
        first, last = calendar["start"].min(), calendar["end"].max()
        while _shifted(first, -1) in added:
            first = _shifted(first, -1)
        while _shifted(last, 1) in added:
            last = _shifted(last, 1)
    return max(first, feed.valid[0]), min(last, feed.valid[1])


def _shifted(number: float, days: int) -> int:
    month = np.datetime64(_written(number)[:7], "D")
    return int(str(month + int(number) % 100 - 1 + days).replace("-", ""))


def _number(day: date) -> int:
    return int(f"{day:%Y%m%d}")


def _written(number: float) -> str:
    digits = f"{number:.0f}"
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"


def _some(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else "")
