"""From degrees to metres."""

import numpy as np

from runcast.tsp.cities import Cities

EQUATOR_RADIUS, FLATTENING = 6_378_137.0, 1 / 298.257223563  # of WGS 84
FLAT_ENOUGH_METRES = 1e6  # from the centre, where the map stretches distances by up to 0.4%


def cities_on_earth(places: np.ndarray, credit: str = "") -> Cities:
    """On a flat map in metres or, if that would bend them, on the globe in kilometres."""
    metres = project(places)
    if np.hypot(*metres.T).max() <= FLAT_ENOUGH_METRES:
        return Cities("EUC_2D", metres, credit=credit)
    fractions, degrees = np.modf(places[:, ::-1])
    return Cities("GEO", degrees + 0.6 * fractions, credit=credit)


def on_unit_sphere(radians: np.ndarray) -> np.ndarray:
    """From rows of longitude and latitude."""
    longitude, latitude = radians.T
    across = np.cos(latitude)
    return np.column_stack(
        [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]
    )


def project(places: np.ndarray) -> np.ndarray:
    """Whole metres east and north of the places' centre, from rows of longitude and latitude.

    The projection is azimuthal and equidistant, so it is true near the centre wherever that lies.
    """
    up = on_unit_sphere(np.radians(places))
    x, y, z = up.sum(axis=0)
    lon, lat = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    east = up @ [-np.sin(lon), np.cos(lon), 0]
    north = up @ [-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)]
    angle = np.arctan2(np.hypot(east, north), up @ [x, y, z] / (np.hypot(np.hypot(x, y), z) or 1))
    # The ellipsoid's radii of curvature at the centre.
    squared_eccentricity = FLATTENING * (2 - FLATTENING)
    shrinking = 1 - squared_eccentricity * np.sin(lat) ** 2
    radii = EQUATOR_RADIUS / shrinking**0.5 * np.array([1, (1 - squared_eccentricity) / shrinking])
    return np.round(np.column_stack([east, north]) / np.sinc(angle / np.pi)[:, None] * radii)
