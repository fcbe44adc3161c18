"""The small types that many calls take and return, and their conversion to and from C."""

import enum
import os
from collections.abc import Iterable
from ctypes import c_uint64
from dataclasses import dataclass
from typing import Any, Protocol

from posecast import _declarations as c
from posecast._native import items_of, native_array, numbers, string, unsigned

Vector = tuple[float, ...]
File = str | os.PathLike[str]
# A parameter's value. A trigger's is a bool, an id's is a str, and a target's is its position.
Value = bool | int | float | str | Vector


class HasId(Protocol):
    """A Character or a SeenCharacter."""

    @property
    def id(self) -> int:
        """The character's id in its world."""


# Any call that names a character takes one of these.
Identity = HasId | int


class Axes(enum.IntEnum):
    """Says which engine's axes and unit all positions, rotations and lengths are in."""

    POSECAST = c.AXES_POSECAST
    GODOT = c.AXES_GODOT
    UNITY = c.AXES_UNITY
    UNREAL = c.AXES_UNREAL


@dataclass(frozen=True)
class Placement:
    """A position and a rotation."""

    position: Vector = (0, 0, 0)
    rotation: Vector = (0, 0, 0, 1)  # x, y, z, w


@dataclass(frozen=True)
class Moment:
    """The time that a client shows: `fraction` of the way from `from_tick` to `to_tick`."""

    from_tick: int
    to_tick: int
    fraction: float


def id_of(character: Identity) -> int:
    given: Any = getattr(character, "id", character)
    return unsigned(given)


def native_ids(characters: Iterable[Identity]) -> Any:
    return native_array(c_uint64, map(id_of, characters))


def native_placement(position: Iterable[float], rotation: Iterable[float]) -> c.Placement:
    return c.Placement(numbers(position, 3), numbers(rotation, 4))


def placement_of(native: Any) -> Placement:
    return Placement(tuple(native.position), tuple(native.rotation))


def moment_of(native: Any) -> Moment:
    return Moment(native.from_tick, native.to_tick, native.fraction)


def _value_of(parameter: Any) -> Value:
    if parameter.type in (c.BOOL, c.TRIGGER):
        return bool(parameter.number)
    if parameter.type == c.INT:
        return int(parameter.number)
    if parameter.type == c.FLOAT:
        return float(parameter.number)
    return string(parameter.text) if parameter.type == c.ID else tuple(parameter.position)


def parameters_of(native: c.List) -> dict[str, Value]:
    """Copies a C list of posecast_parameter."""
    return {string(each.name): _value_of(each) for each in items_of(native, c.Parameter)}


def named_numbers_of(native: c.List) -> dict[str, float]:
    """Copies a C list of posecast_named_number."""
    return {string(each.name): each.number for each in items_of(native, c.NamedNumber)}
