"""Zones and districts from GeoJSON and shapefiles, in any stated coordinate system."""

import json
import re
import struct
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from letout.core.errors import InputError
from letout.core.settings.places import ZoneFile
from letout.readers import headers
from letout.readers.raw import MAX_BYTES

ID_PROPERTIES = ("locationid", "zoneid", "zone", "id", "geoid", "code", "taz", "areanumber", "objectid")
NAME_PROPERTIES = ("name", "zonename", "zone", "district", "neighborhood", "neighbourhood", "community", "label")

Feature = tuple[dict[str, Any], dict[str, Any] | None]  # properties, geometry


def zone_key(given: object) -> str:
    """One spelling for a zone's id: 7, 7.0 and "007" are the same zone, as are "Soho" and "SOHO"."""
    text = " ".join(unicodedata.normalize("NFKC", str(given)).split())
    if re.fullmatch(r"\d(\.\d+)?[eE]\+\d\d?", text):  # as R writes 100000
        text = f"{Decimal(text):f}"
    number = re.fullmatch(r"0*(\d+)(?:[.,]0*)?", text)
    return number[1] if number else text.casefold()


@dataclass(frozen=True, eq=False)
class Zones:
    ids: tuple[str, ...]
    names: tuple[str, ...]
    shapes: np.ndarray  # of polygons, in degrees

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each zone stands in this list, by the key of its id or else of its name."""
        return {zone_key(label): at for labels in (self.names, self.ids) for at, label in enumerate(labels)}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names, with the id beside any that two zones share."""
        uses = Counter(self.names)
        return tuple(
            f"{name} ({id_})" if uses[name] > 1 else name for id_, name in zip(self.ids, self.names, strict=True)
        )

    @cached_property
    def centres(self) -> np.ndarray:
        """A point inside each zone: its centroid, where that is inside."""
        centroids = shapely.centroid(self.shapes)
        inside = shapely.contains(self.shapes, centroids)
        return shapely.get_coordinates(np.where(inside, centroids, shapely.point_on_surface(self.shapes)))

    def locate(self, degrees: np.ndarray) -> np.ndarray:
        """The position of the zone that holds each point, or -1."""
        found = np.full(len(degrees), -1)
        order = np.argsort(degrees[:, 0])
        east, north = degrees[order, 0], degrees[order, 1]
        shapely.prepare(self.shapes)
        for at, (left, bottom, right, top) in enumerate(shapely.bounds(self.shapes)):
            first, last = np.searchsorted(east, left), np.searchsorted(east, right, "right")
            near = first + np.flatnonzero((north[first:last] >= bottom) & (north[first:last] <= top))
            found[order[near[shapely.intersects_xy(self.shapes[at], east[near], north[near])]]] = at
        return found


def read_zones(file: ZoneFile) -> Zones:
    """Features that share an id make one zone. Points and lines are passed over."""
    path = file.path
    try:
        _check_size(path, path.stat().st_size)
        features, crs = _shapefile(path) if path.suffix.lower() in (".zip", ".shp") else _geojson(path)
        features = [feature for feature in features if (feature[1] or {}).get("type") in ("Polygon", "MultiPolygon")]
        shapes = np.array([shape(geometry) for _, geometry in features], dtype=object)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, ShapelyError) as error:
        raise InputError(f"{path}: cannot be read as GeoJSON or a shapefile ({error})") from None
    shapes = _in_degrees(shapes, file.crs or crs, path)
    rows = [properties for properties, _ in features]
    id_property = _property(rows, file.id, ID_PROPERTIES, path) or _fullest(rows, words=False)
    name_property = _property(rows, file.name, NAME_PROPERTIES, path) or _fullest(rows, words=True)
    parts: dict[str, list[shapely.Geometry]] = {}
    names: dict[str, str] = {}
    for number, (row, outline) in enumerate(zip(rows, shapes, strict=True), 1):
        if outline.area > 0 or not outline.is_valid:
            zone = _label(row, id_property) or _label(row, name_property) or str(number)
            parts.setdefault(zone, []).append(outline if outline.is_valid else shapely.make_valid(outline).buffer(0))
            names.setdefault(zone, _label(row, name_property) or zone)
    whole = {zone: outline for zone, pieces in parts.items() if not (outline := shapely.union_all(pieces)).is_empty}
    if not whole:
        raise InputError(f"{path}: holds no polygons. Export the zones' outlines, not their points or lines")
    return Zones(tuple(whole), tuple(names[zone] for zone in whole), np.array(list(whole.values()), dtype=object))


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: is over {MAX_BYTES // 10**6} MB. Simplify the polygons, or keep only the city's")


def _geojson(path: Path) -> tuple[list[Feature], str | None]:
    document = json.loads(path.read_bytes())
    listed = document.get("features", [document if "geometry" in document else {"geometry": document}])
    features = [
        ({**({"id": item["id"]} if "id" in item else {}), **(item.get("properties") or {})}, item.get("geometry"))
        for item in listed
    ]
    return features, (document.get("crs") or {}).get("properties", {}).get("name")


def _shapefile(path: Path) -> tuple[list[Feature], str | None]:
    import shapefile

    try:
        parts = _shapefile_parts(path)
        encoding = parts.get(".cpg", b"utf-8").decode().strip()
        streams: dict[str, Any] = {key: BytesIO(parts[f".{key}"]) for key in ("shp", "dbf") if f".{key}" in parts}
        reader = shapefile.Reader(**streams, encoding=encoding, encodingErrors="replace")
        outlines = [
            dict(outline.__geo_interface__) if outline and outline.points else None for outline in reader.shapes()
        ]
        rows = [record.as_dict() for record in reader.records()] if "dbf" in streams else [{}] * len(outlines)
    except (shapefile.ShapefileException, zipfile.BadZipFile, struct.error) as error:
        raise ValueError(error) from None
    return list(zip(rows, outlines, strict=True)), parts.get(".prj", b"").decode() or None


def _shapefile_parts(path: Path) -> dict[str, bytes]:
    suffixes = (".shp", ".dbf", ".prj", ".cpg")
    if path.suffix.lower() == ".shp":
        beside = [file for file in path.parent.iterdir() if file.stem == path.stem]
        return {file.suffix.lower(): file.read_bytes() for file in beside if file.suffix.lower() in suffixes}
    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        members = {PurePath(name.lower()): name for name in archive.namelist() if "__MACOSX" not in name}
        layers = [member for member in members if member.suffix == ".shp"]
        if len(layers) != 1:
            raise InputError(f"{path}: holds {len(layers)} shapefiles. Unzip it and name one .shp file")
        wanted = [layers[0].with_suffix(suffix) for suffix in suffixes]
        return {member.suffix: archive.read(members[member]) for member in wanted if member in members}


def _in_degrees(shapes: np.ndarray, crs: str | None, path: Path) -> np.ndarray:
    if crs:
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        try:
            move = Transformer.from_crs(f"EPSG:{crs}" if crs.isdigit() else crs, "EPSG:4326", always_xy=True)
        except ProjError:
            raise InputError(f'{path}: unknown coordinate system "{crs[:60]}". Set crs, such as "EPSG:2263"') from None
        shapes = shapely.transform(shapes, lambda points: np.column_stack(move.transform(*points.T)))
    if not (np.abs(shapely.get_coordinates(shapes)) <= (180, 90)).all():
        raise InputError(
            f"{path}: its coordinates are not longitudes and latitudes. "
            'State its coordinate system with crs (or --crs), such as "EPSG:2263"'
        )
    return shapes


def _property(rows: list[dict[str, Any]], named: str | None, usual: tuple[str, ...], path: Path) -> str | None:
    present = {headers.key(key): key for row in rows for key in row}
    if named and headers.key(named) not in present:
        raise InputError(f'{path}: has no property "{named}". It has {", ".join(present.values()) or "none"}')
    return next((present[key] for key in ([headers.key(named)] if named else usual) if key in present), None)


def _fullest(rows: list[dict[str, Any]], words: bool) -> str | None:
    """The property with the most different values: of words for a name, or of codes, all different, for an id."""
    values = {key: {_label(row, key) for row in rows} for key in (rows[0] if rows else ())}
    if words:
        fitting = [key for key, seen in values.items() if any(re.search(r"[^\W\d_]{2}", label) for label in seen)]
    else:
        fitting = [key for key, seen in values.items() if len(seen) == len(rows) and all(map(str.isalnum, seen))]
    return max(fitting, key=lambda key: len(values[key]), default=None)


def _label(row: dict[str, Any], key: str | None) -> str:
    value = row.get(key) if key else None
    return "" if value is None else " ".join(str(value).split()).removesuffix(".0")
