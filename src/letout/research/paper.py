"""The New York data of Rodrigues, Markou and Pereira (Information Fusion 49, 2019), as a letout project."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from hashlib import file_digest
from pathlib import Path

import numpy as np
import pandas as pd
import pooch
import requests
from platformdirs import user_cache_path

from letout.core.errors import InputError, SourceError
from letout.research.runs import Protocol
from letout.research.splits import Split
from letout.store.files import write_text

GITHUB = "https://raw.githubusercontent.com"
AUTHORS = "fmpr/Combining-TimeSeries-TextData/1155a1453ba67dd20cb812c30f51c477e384a8af"
# The authors' repository lacks one file, which a later paper's has.
FOLLOWERS = "WenxiongLiao/MIFGNN/26d1660b81ef87f25d30ea3d5c78579a03f74ae1"
WEATHER = "central_park_weather.csv"
FILES = {
    "barclays_events.tsv": (AUTHORS, "1b85f72aba127fe21c49de09dcf2e0dd28e717d6cf4a2a552c7f5ba5f8dc9d48"),
    WEATHER: (AUTHORS, "a069c235f63b54e25c1d409f5ceedbe747525471981be9b3cdb75ced68e9a6a3"),
    "pickups_barclays_center_0.003.csv": (
        FOLLOWERS,
        "7a25f1aff730a32fc59c2bc2e11850d3f8f8bacc6ac8f1c812688a5c63884575",
    ),
    "pickups_terminal_5_0.003.csv": (AUTHORS, "7c202011424b244aeafffda7f6a887cc84b5b41905bfacac338eccf61c358ec5"),
    "terminal5_events_preprocessed.tsv": (AUTHORS, "c72187c70d2263f4dfa0571811506cb58aeb18e712fbc12d610686addc649f34"),
}
NIGHTLY = Split(date(2013, 1, 1), date(2015, 1, 12), date(2016, 1, 12), date(2016, 6, 29))


@dataclass(frozen=True)
class PaperSite:
    name: str
    latitude: float
    longitude: float
    pickups: str
    events: str
    daily: Split
    # The mean of the authors' 30 runs of each method's best variant.
    published_mae: Mapping[str, float]

    def split(self, protocol: Protocol) -> Split:
        return self.daily if protocol == "daily" else NIGHTLY


SITES = {
    "terminal5": PaperSite(
        "Terminal 5",
        40.7697,
        -73.9927,
        "pickups_terminal_5_0.003.csv",
        "terminal5_events_preprocessed.tsv",
        NIGHTLY,
        {"lags-regression": 198.063, "dense-text": 152.6, "lstm-text": 160.8},
    ),
    "barclays": PaperSite(
        "Barclays Center",
        40.6826,
        -73.9754,
        "pickups_barclays_center_0.003.csv",
        "barclays_events.tsv",
        replace(NIGHTLY, validate_from=date(2014, 10, 14), first_day=date(2015, 1, 12)),
        {"lags-regression": 119.619, "dense-text": 93.2, "lstm-text": 100.4},
    ),
}


def download(folder: Path | None = None, host: str = GITHUB) -> Path:
    """Fetch the files that the folder lacks, by default the user's cache, and check each against its SHA-256."""
    folder = folder or user_cache_path("letout") / "paper"
    for name, (repository, checksum) in FILES.items():
        url = f"{host}/{repository}/{name}"
        try:
            pooch.retrieve(url, f"sha256:{checksum}", name, folder)
        except (requests.RequestException, ValueError) as error:
            problem = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
            raise SourceError(
                f"cannot download {url} ({problem}). Put the paper's files in a folder and name it with --data"
            ) from None
    return folder


def write_project(data: Path, folder: Path) -> Path:
    """Check the paper's files in `data`, write them in letout's form, and return the letout.toml."""
    data = data / "paper" if (data / "paper" / WEATHER).exists() else data
    for name, (repository, checksum) in FILES.items():
        fix = f"download it from {GITHUB}/{repository}/{name}, or leave out --data"
        if not (data / name).is_file():
            raise InputError(f"{data / name}: no such file: {fix}")
        with (data / name).open("rb") as file:
            if file_digest(file, "sha256").hexdigest() != checksum:
                raise InputError(f"{data / name} differs from the published file: {fix}")
    settings = 'timezone = "America/New_York"\ncountry = "US"\n'
    write_text(folder / "weather.csv", _weather(data / WEATHER).to_csv(index=False))
    for key, site in SITES.items():
        write_text(folder / key / "counts.csv", _counts(data / site.pickups).to_csv())
        write_text(folder / key / "events.csv", _events(data / site.events).to_csv(index=False))
        settings += (
            f'\n[sites.{key}]\nname = "{site.name}"\nlatitude = {site.latitude}\nlongitude = {site.longitude}\n'
            f'unit = "taxi pickups"\ncounts = "{key}/counts.csv"\ncalendars = ["{key}/events.csv"]\n'
            'weather = "weather.csv"\n'
        )
    write_text(folder / "letout.toml", settings)
    return folder / "letout.toml"


def _counts(path: Path) -> pd.Series:
    """`minute` numbers the half hour. A slot with no row had no pickups, but a day with none was not measured."""
    rows = pd.read_csv(path, parse_dates=["date"])
    counts = rows["pickups"].set_axis(rows["date"] + pd.to_timedelta(60 * rows["hour"] + 30 * rows["minute"], "min"))
    counts = counts.asfreq("30min", fill_value=0).astype("Int64")
    return counts.where(counts.index.normalize().isin(rows["date"])).rename("count").rename_axis("time")


def _events(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, sep="\t", parse_dates=["start_time"]).rename(columns={"start_time": "start"})
    return rows.sort_values(["start", "title"])[["start", "title", "description"]]


def _weather(path: Path) -> pd.DataFrame:
    """From NOAA's units, in which nines mean missing, or no snow."""
    rows = pd.read_csv(path).replace([99.99, 999.9, 9999.9], np.nan)
    metric = {
        "time": rows["date"],
        "temp_min_c": (rows["min_temp"] - 32) / 1.8,
        "temp_max_c": (rows["max_temp"] - 32) / 1.8,
        "precipitation_mm": rows["precipitation"] * 25.4,
        "snow_depth_cm": rows["snow_depth"].fillna(0) * 2.54,
        "wind_speed_ms": rows["wind_speed"] * 1852 / 3600,
    }
    return pd.DataFrame(metric).round(1)
