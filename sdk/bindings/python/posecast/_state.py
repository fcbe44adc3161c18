"""A character's state as its world knows it, and the conversion of that from C."""

from dataclasses import dataclass, field
from typing import Any

from posecast import _declarations as c
from posecast._events import kind_of
from posecast._native import items_of, string, strings_of
from posecast._values import Placement, Value, named_numbers_of, parameters_of, placement_of


@dataclass(frozen=True)
class Machine:
    """The active state of one of a character's machines."""

    state: str
    seconds: float  # The time since the state was entered.
    normalized_time: float  # How far the state has played, from 0 to 1 in every loop.
    transition_from: str  # The state that is fading out, or empty if there is none.
    transition_progress: float


@dataclass(frozen=True)
class OpenWindow:
    """A window of a character that has begun and not yet ended."""

    name: str
    source: str  # The source and the kind are those of its Event.
    kind: str
    progress: float  # How far it has played, from 0 to 1. It stays at 0 if its end is not known.
    weight: float


@dataclass(frozen=True)
class State:
    """A character as of a tick."""

    tick: int
    graph: str
    placement: Placement
    rate: float
    machines: dict[str, Machine]
    parameters: dict[str, Value]
    windows: list[OpenWindow] = field(default_factory=list)
    curves: dict[str, float] = field(default_factory=dict)
    clip: str = ""  # The dominant clip, or empty if there is none.
    clip_time: float = 0
    blackboards: list[str] = field(default_factory=list)  # The blackboards that the character is bound to.
    game_id: int = 0
    parent: int = 0  # The character that it follows, or 0.
    is_limp: bool = False  # Whether it is a ragdoll.
    is_asleep: bool = False  # Whether it is a ragdoll that has come to rest.
    scale: float = 1  # Its size, where 1 is that of its rig.
    rig: str = ""  # The name of its rig.
    morphs: dict[str, float] = field(default_factory=dict)  # The weight of each morph target that is not at 0.
    is_face_up: bool = False  # Whether its ragdoll lies on its back, or did when it was last limp.


def state_of(pointer: Any) -> State:
    """Copies the posecast_state at `pointer`."""
    native = pointer.contents
    machines = {
        string(each.name): Machine(
            string(each.state),
            each.seconds,
            each.normalized_time,
            string(each.transition_from),
            each.transition_progress,
        )
        for each in items_of(native.machines, c.Machine)
    }
    windows = [
        OpenWindow(string(each.name), string(each.source), kind_of(each.kind), each.progress, each.weight)
        for each in items_of(native.windows, c.OpenWindow)
    ]
    return State(
        native.tick,
        string(native.graph),
        placement_of(native.placement),
        native.rate,
        machines,
        parameters_of(native.parameters),
        windows,
        named_numbers_of(native.curves),
        string(native.clip),
        native.clip_time,
        strings_of(native.blackboards),
        native.game_id,
        native.parent,
        bool(native.is_limp),
        bool(native.is_asleep),
        native.scale,
        string(native.rig),
        named_numbers_of(native.morphs),
        bool(native.is_face_up),
    )
