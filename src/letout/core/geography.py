"""Degrees and metres."""

from dataclasses import dataclass

import numpy as np

EARTH_RADIUS_M = 6_371_008.8
METRES_A_DEGREE = EARTH_RADIUS_M * np.pi / 180


def metres_from(longitude: float, latitude: float, longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
    """Great-circle distances from one point to many."""
    north, east = np.radians(latitudes - latitude), np.radians(longitudes - longitude)
    shrink = np.cos(np.radians(latitude)) * np.cos(np.radians(latitudes))
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.sin(north / 2) ** 2 + shrink * np.sin(east / 2) ** 2))


@dataclass(frozen=True)
class Plane:
    """Metres east and north of a point. Across a city, distances on it are true to a fraction of a percent."""

    longitude: float
    latitude: float

    @classmethod
    def around(cls, degrees: np.ndarray) -> "Plane":
        longitude, latitude = np.nanmedian(degrees, axis=0)
        return cls(float(longitude), float(latitude))

    @property
    def scale(self) -> np.ndarray:
        return METRES_A_DEGREE * np.array([np.cos(np.radians(self.latitude)), 1.0])

    def metres(self, degrees: np.ndarray) -> np.ndarray:
        return (degrees - (self.longitude, self.latitude)) * self.scale

    def degrees(self, metres: np.ndarray) -> np.ndarray:
        return metres / self.scale + (self.longitude, self.latitude)
