"""Events and open windows, and their conversion from C."""

import enum
import json
from dataclasses import dataclass
from typing import Any

from posecast import _declarations as c
from posecast._native import items_of, string

_KINDS = {c.CUE: "cue", c.NATIVE_EVENT: "native", c.GRAPH_EVENT: "graph", c.ID_EVENT: "id", c.FOOT_EVENT: "foot"}


class Phase(enum.IntEnum):
    """Says whether an event is a single moment, or one end of a window."""

    POINT = c.POINT
    BEGIN = c.BEGIN
    END = c.END


@dataclass(frozen=True)
class Event:
    """Something that happened in a character's animation, such as a footstep, or the begin or end of a window."""

    tick: int
    character: int
    name: str
    kind: str  # "cue", "native", "graph", "id" or "foot"
    phase: Phase
    payload: dict[str, Any]
    source: str  # The clip that it came from, or MACHINE/STATE.
    weight: float  # The blend weight of the event's clip.
    fraction: float  # When the event happened, from 0 at the previous tick to 1 at `tick`.
    parent: int = 0  # The character that this one follows, or 0.
    index: int = 0  # With `tick` and `character`, this identifies the event.
    is_view_change: bool = False  # The window began or ended only because its character came into view or left it.


@dataclass(frozen=True)
class Window:
    """An event that lasts for a while, and has begun but not yet ended."""

    begin: Event
    seconds: float  # The time since it began.


def kind_of(native: int) -> str:
    return _KINDS.get(native, "unknown")


def _event_of(native: Any) -> Event:
    return Event(
        native.tick,
        native.character,
        string(native.name),
        kind_of(native.kind),
        Phase(native.phase),
        json.loads(string(native.payload) or "{}"),
        string(native.source),
        native.weight,
        native.fraction,
        native.parent,
        native.index,
        bool(native.is_view_change),
    )


def events_of(native: c.List) -> list[Event]:
    """Copies a C list of posecast_event, and parses each payload."""
    return [_event_of(each) for each in items_of(native, c.Event)]


def windows_of(native: c.List) -> list[Window]:
    """Copies a C list of posecast_window."""
    return [Window(_event_of(each.begin.contents), each.seconds) for each in items_of(native, c.Window)]
