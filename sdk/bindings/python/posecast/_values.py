"""The types that calls take and return, and their conversion from C. Results are copies, and stay valid."""

import ctypes
import enum
import json
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from posecast import _declarations as c
from posecast._native import Code, items_of, numbers, string, text

Vector = tuple[float, ...]
Floats = NDArray[np.float32]
File = str | os.PathLike[str]


class Axes(enum.IntEnum):
    """Says which engine's axes and unit all positions, rotations and lengths are in."""

    POSECAST = c.AXES_POSECAST
    GODOT = c.AXES_GODOT
    UNITY = c.AXES_UNITY
    UNREAL = c.AXES_UNREAL


class Phase(enum.IntEnum):
    """Says whether an event is a single moment, or one end of a window."""

    POINT = c.POINT
    BEGIN = c.BEGIN
    END = c.END


@dataclass(frozen=True)
class Credentials:
    """The settings for TLS and tokens. A server on loopback needs none of them by default."""

    token: str = ""
    tls: bool = False
    ca_file: File = ""
    server_name: str = ""
    certificate_file: File = ""
    key_file: File = ""
    insecure: bool = False  # Allows sending the token without TLS to an address that is not loopback.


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


@dataclass(frozen=True)
class Event:
    """Something that happened in a character's animation, such as a footstep, or the begin or end of a window."""

    tick: int
    character: int
    name: str
    kind: str  # "cue", "native" or "graph"
    phase: Phase
    payload: dict[str, Any]
    source: str  # The clip that it came from, or MACHINE/STATE.
    weight: float  # The blend weight of the event's clip.
    fraction: float  # When the event happened, from 0 at the previous tick to 1 at `tick`.


@dataclass(frozen=True)
class Movement:
    """Where a character is after a tick, and how its animation moved it."""

    character: int
    game_id: int
    placement: Placement
    root_motion: Placement  # The tick's root motion, in the character's own space at the start of the tick.


@dataclass(frozen=True)
class Hit:
    """A hitbox that a query or a weapon touched."""

    character: int
    game_id: int
    joint: str
    hitbox: str
    group: str
    point: Vector
    normal: Vector
    distance: float
    attacker: int  # The attacker and the weapon are set only for a weapon's strike.
    weapon: str
    parent: int = 0  # If the character that was hit is a follower, its parent. Otherwise 0.
    parent_game_id: int = 0


@dataclass(frozen=True)
class Failure:
    """Something that a tick could not do for a character, such as sweep a weapon that has lost its socket."""

    character: int
    code: Code
    message: str


@dataclass(frozen=True)
class Report:
    """All that happened in one tick."""

    tick: int
    events: list[Event]
    movements: list[Movement]
    strikes: list[Hit]
    failures: list[Failure]


@dataclass(frozen=True)
class Machine:
    """The active state of one of a character's machines."""

    state: str
    seconds: float  # The time since the state was entered.
    normalized_time: float  # How far the state has played, from 0 to 1 in every loop.
    transition_from: str  # The state that is fading out, or empty if there is none.
    transition_progress: float


@dataclass(frozen=True)
class State:
    """A character as of a tick."""

    tick: int
    graph: str
    placement: Placement
    rate: float
    machines: dict[str, Machine]
    parameters: dict[str, bool | int | float | str | Vector]


@dataclass(frozen=True, eq=False)
class Socket:
    """A named attachment point, at a fixed offset from a joint."""

    joint: int
    offset: Floats  # The offset has the form of one row of Pose.local.


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's skeleton and sockets."""

    id: int
    joints: list[str]
    parents: list[int]  # A root's parent is -1.
    rest: Floats  # The rest pose has the form of Pose.local.
    sockets: dict[str, Socket]


@dataclass(frozen=True, eq=False)
class Pose:
    """A character's pose. Matrices multiply column vectors, so a joint is at `joint_matrices[joint, :3, 3]`."""

    local: Floats  # (joints, 10): translation, rotation and scale, relative to the parent.
    joint_matrices: Floats  # (joints, 4, 4), in character space.
    skinning_matrices: Floats  # (bindings, 4, 4), one for each joint that the mesh is skinned to.


def native_credentials(given: Credentials) -> c.Credentials:
    return c.Credentials(
        token=text(given.token),
        tls=bool(given.tls),
        ca_file=text(os.fspath(given.ca_file)),
        server_name=text(given.server_name),
        certificate_file=text(os.fspath(given.certificate_file)),
        key_file=text(os.fspath(given.key_file)),
        insecure=bool(given.insecure),
    )


def native_placement(given: Placement) -> c.Placement:
    return c.Placement(numbers(given.position, 3), numbers(given.rotation, 4))


def placement_of(native: Any) -> Placement:
    return Placement(tuple(native.position), tuple(native.rotation))


def events_of(native: c.List) -> list[Event]:
    """Copies a C list of posecast_event, and parses each payload."""
    kinds = {c.CUE: "cue", c.NATIVE_EVENT: "native", c.GRAPH_EVENT: "graph", c.ID_EVENT: "id", c.FOOT_EVENT: "foot"}
    return [
        Event(
            each.tick,
            each.character,
            string(each.name),
            kinds.get(each.kind, "unknown"),
            Phase(each.phase),
            json.loads(string(each.payload) or "{}"),
            string(each.source),
            each.weight,
            each.fraction,
        )
        for each in items_of(native, c.Event)
    ]


def hits_of(native: c.List) -> list[Hit]:
    """Copies a C list of posecast_hit."""
    return [
        Hit(
            each.character,
            each.game_id,
            string(each.joint),
            string(each.hitbox),
            string(each.group),
            tuple(each.point),
            tuple(each.normal),
            each.distance,
            each.attacker,
            string(each.weapon),
            each.parent,
            each.parent_game_id,
        )
        for each in items_of(native, c.Hit)
    ]


def report_of(pointer: Any) -> Report:
    """Copies the posecast_report at `pointer`."""
    native = pointer.contents
    movements = [
        Movement(each.character, each.game_id, placement_of(each.placement), placement_of(each.root_motion))
        for each in items_of(native.movements, c.Movement)
    ]
    failures = [
        Failure(each.character, Code(each.code), string(each.message)) for each in items_of(native.failures, c.Failure)
    ]
    return Report(native.tick, events_of(native.events), movements, hits_of(native.strikes), failures)


def state_of(pointer: Any) -> State:
    """Copies the posecast_state at `pointer`."""

    def value_of(each: Any) -> bool | int | float | str | Vector:
        scalars: dict[int, bool | int | float | str] = {
            c.BOOL: bool(each.number),
            c.INT: int(each.number),
            c.FLOAT: each.number,
            c.ID: string(each.text),
        }
        return scalars.get(each.type, tuple(each.position))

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
    return State(
        native.tick,
        string(native.graph),
        placement_of(native.placement),
        native.rate,
        machines,
        {string(each.name): value_of(each) for each in items_of(native.parameters, c.Parameter)},
    )


def rig_of(pointer: Any) -> Rig:
    """Copies the posecast_rig at `pointer`."""

    def row_of(transform: Any) -> list[float]:
        return [*transform.translation, *transform.rotation, *transform.scale]

    native = pointer.contents
    joints = list(items_of(native.joints, c.Joint))
    sockets = {
        string(each.name): Socket(each.joint, np.array(row_of(each.offset), np.float32))
        for each in items_of(native.sockets, c.Socket)
    }
    return Rig(
        native.id,
        [string(each.name) for each in joints],
        [each.parent for each in joints],
        np.array([row_of(each.rest) for each in joints], np.float32).reshape(-1, 10),
        sockets,
    )


def pose_of(pointer: Any) -> Pose:
    """Copies the posecast_pose at `pointer` into NumPy arrays, and transposes its column-major matrices."""

    def floats(address: Any, *shape: int) -> Floats:
        array = np.empty(shape, np.float32)
        if array.size > 0:
            ctypes.memmove(array.ctypes.data, address, array.nbytes)
        return array

    native = pointer.contents
    return Pose(
        floats(native.local, native.joint_count, 10),
        floats(native.joint_matrices, native.joint_count, 4, 4).transpose(0, 2, 1),
        floats(native.skinning_matrices, native.binding_count, 4, 4).transpose(0, 2, 1),
    )
