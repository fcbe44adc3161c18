"""The static shapes that stop ragdolls and hits, and their conversion for C."""

from collections.abc import Iterable
from ctypes import c_float, c_uint32
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from posecast import _declarations as c
from posecast._native import numbers, text
from posecast._values import native_placement


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A box whose edges are rounded by `radius`, which with no `half_extents` is a sphere; or else a triangle mesh."""

    position: Iterable[float] = (0, 0, 0)
    rotation: Iterable[float] = (0, 0, 0, 1)
    half_extents: Iterable[float] = (0, 0, 0)
    radius: float = 0
    vertices: ArrayLike = ()  # (vertices, 3), relative to the obstacle.
    triangles: ArrayLike = ()  # (triangles, 3): indices of vertices, counter-clockwise as seen from the front.


def _rows_of_three(given: ArrayLike, name: str) -> NDArray[Any]:
    rows = np.asarray(given)
    if rows.size > 0 and rows.shape[1:] != (3,):
        raise ValueError(f"an obstacle's {name} must have the shape (n, 3), not {rows.shape}")
    return rows


def native_obstacle(name: str, given: Obstacle) -> c.Obstacle:
    vertices = _rows_of_three(given.vertices, "vertices").astype(np.float32)
    triangles = _rows_of_three(given.triangles, "triangles")
    indices = triangles.astype(np.uint32)
    if not np.array_equal(indices, triangles):
        raise ValueError("an obstacle's triangles must be whole numbers from 0 to 2**32 - 1")
    return c.Obstacle(
        name=text(name),
        placement=native_placement(given.position, given.rotation),
        half_extents=numbers(given.half_extents, 3),
        radius=given.radius,
        vertices=(c_float * vertices.size).from_buffer_copy(vertices.tobytes()),
        vertex_count=vertices.size // 3,
        indices=(c_uint32 * indices.size).from_buffer_copy(indices.tobytes()),
        index_count=indices.size,
    )
