"""How two places stand to each other."""

import math
from typing import Literal

from tocsin.schemas.report import Scene

Nearness = Literal[
    "unknown", "same_town", "other_town", "same_region", "other_region", "same_country", "abroad"
]
APART = ("other_town", "other_region", "abroad")

_SAME_TOWN_KM = 15
_SAME_REGION_KM = 120
_EARTH_RADIUS_KM = 6371


def nearness(first: Scene | None, second: Scene | None) -> Nearness:
    if not first or not second:
        return "unknown"
    if first.country != second.country:
        return "abroad"
    if first.town and second.town:
        return "same_town" if _apart_km(first, second) <= _SAME_TOWN_KM else "other_town"
    if not first.region or not second.region:
        return "same_country"
    if first.region == second.region:
        return "same_region"
    return "same_country" if _apart_km(first, second) <= _SAME_REGION_KM else "other_region"


def kilometres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    north, east = math.radians(other_lat - lat), math.radians(other_lon - lon)
    squeeze = math.cos(math.radians(lat)) * math.cos(math.radians(other_lat))
    haversine = math.sin(north / 2) ** 2 + squeeze * math.sin(east / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * math.asin(min(math.sqrt(haversine), 1))


def _apart_km(first: Scene, second: Scene) -> float:
    if first.lat is None or first.lon is None or second.lat is None or second.lon is None:
        return math.inf
    return kilometres(first.lat, first.lon, second.lat, second.lon)
