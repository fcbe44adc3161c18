"""What a subscriber asks of its stream, and the conversion of that for C."""

from collections.abc import Iterable
from ctypes import c_double
from dataclasses import dataclass
from typing import Literal, TypedDict

from posecast import _declarations as c
from posecast._native import native_array, native_seconds, numbers, unsigned
from posecast._values import Identity, id_of, native_ids

Encoding = Literal["poses", "plain", "recipes"]

_ENCODINGS = {"poses": c.POSES, "plain": c.PLAIN, "recipes": c.RECIPES}


class Interest(TypedDict, total=False):
    """Says which characters a subscriber sees. The keys are the arguments of `Stream.set_interest`."""

    nearest: int
    around: Identity
    centre: Iterable[float] | None
    radius: float
    bytes_per_second: float
    characters: Iterable[Identity] | None
    tier_distances: Iterable[float]
    finest_tier: int


@dataclass(frozen=True)
class Playback:
    """Says how a stream is played."""

    reconnect_seconds: float = 60  # How long to keep trying to reconnect.
    # These two limit how far the scene is shown behind the newest frame.
    min_delay_seconds: float = 0
    max_delay_seconds: float = 0.5
    max_extrapolation_seconds: float = 0.05  # How long motion carries on when frames stop.


def native_encoding(encoding: Encoding) -> int:
    if encoding not in _ENCODINGS:
        raise ValueError(f"the encoding must be one of {tuple(_ENCODINGS)}")
    return _ENCODINGS[encoding]


def native_interest(
    nearest: int = 0,
    around: Identity = 0,
    centre: Iterable[float] | None = None,
    radius: float = 0,
    bytes_per_second: float = 0,
    characters: Iterable[Identity] | None = None,
    tier_distances: Iterable[float] = (),
    finest_tier: int = 0,
) -> c.Interest:
    distances = native_array(c_double, tier_distances)
    native = c.Interest(
        nearest=unsigned(nearest, 32),
        around=id_of(around),
        has_centre=centre is not None,
        centre=numbers((0, 0, 0) if centre is None else centre, 3),
        radius=radius,
        bytes_per_second=bytes_per_second,
        tier_distances=distances,
        tier_distance_count=len(distances),
        finest_tier=unsigned(finest_tier),
    )
    if characters is not None:
        ids = native_ids(characters)
        native.characters, native.character_count = ids, len(ids)
    return native


def native_playback(given: Playback) -> c.PlaybackOptions:
    return c.PlaybackOptions(
        reconnect_seconds=native_seconds(given.reconnect_seconds),
        min_delay_seconds=native_seconds(given.min_delay_seconds),
        max_delay_seconds=native_seconds(given.max_delay_seconds),
        max_extrapolation_seconds=native_seconds(given.max_extrapolation_seconds),
    )
