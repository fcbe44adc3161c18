"""The structs of the C headers, field for field."""

from collections.abc import Iterator
from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int32,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any


class Sized(Structure):
    def __init__(self, **fields: Any) -> None:
        super().__init__(size=sizeof(self), **fields)


class List(Structure):
    _fields_ = [("items", c_void_p), ("count", c_size_t), ("stride", c_size_t)]

    def of(self, kind: Any) -> Iterator[Any]:
        return (kind.from_address(self.items + i * self.stride) for i in range(self.count))


class Placement(Structure):
    _fields_ = [("position", c_double * 3), ("rotation", c_double * 4)]


class WorldOptions(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("stepped", c_int32),
        ("tick_rate", c_double),
        ("history_seconds", c_double),
        ("max_moment_ticks", c_uint64),
    ]


class NewCharacter(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("groups", c_uint32),
        ("graph", c_char_p),
        ("variation", c_char_p),
        ("rig", c_char_p),
        ("game_id", c_uint64),
        ("placement", Placement),
        ("has_groups", c_uint64),
    ]


class Command(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("kind", c_int32),
        ("character", c_uint64),
        ("name", c_char_p),
        ("text", c_char_p),
        ("number", c_double),
        ("placement", Placement),
    ]


class Event(Structure):
    _fields_ = [
        ("tick", c_uint64),
        ("character", c_uint64),
        ("name", c_char_p),
        ("payload", c_char_p),
        ("source", c_char_p),
        ("kind", c_int32),
        ("phase", c_int32),
        ("weight", c_float),
        ("fraction", c_float),
    ]


class Movement(Structure):
    _fields_ = [("character", c_uint64), ("game_id", c_uint64), ("placement", Placement), ("root_motion", Placement)]


class Hit(Structure):
    _fields_ = [
        ("character", c_uint64),
        ("game_id", c_uint64),
        ("joint", c_char_p),
        ("hitbox", c_char_p),
        ("group", c_char_p),
        ("point", c_double * 3),
        ("normal", c_double * 3),
        ("distance", c_double),
        ("attacker", c_uint64),
        ("weapon", c_char_p),
        ("parent", c_uint64),
        ("parent_game_id", c_uint64),
    ]


class Failure(Structure):
    _fields_ = [("character", c_uint64), ("message", c_char_p), ("code", c_int32)]


class Report(Structure):
    _fields_ = [("tick", c_uint64), ("events", List), ("movements", List), ("strikes", List), ("failures", List)]


class Moment(Structure):
    _fields_ = [("from_tick", c_uint64), ("to_tick", c_uint64), ("fraction", c_double)]


class HitQuery(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("shape", c_int32),
        ("origin", c_double * 3),
        ("direction", c_double * 3),
        ("length", c_double),
        ("radius", c_double),
        ("seconds_ago", c_double),
        ("moment", Moment),
        ("ignore", c_uint64),
        ("groups", c_uint32),
        ("has_groups", c_uint64),
    ]


class Machine(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("state", c_char_p),
        ("seconds", c_double),
        ("normalized_time", c_double),
        ("transition_from", c_char_p),
        ("transition_progress", c_double),
    ]


class Parameter(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_int32),
        ("number", c_double),
        ("text", c_char_p),
        ("position", c_double * 3),
    ]


class State(Structure):
    _fields_ = [
        ("tick", c_uint64),
        ("graph", c_char_p),
        ("placement", Placement),
        ("rate", c_double),
        ("machines", List),
        ("parameters", List),
    ]


class Joint(Structure):
    """And a socket, whose `joint` is its parent."""

    _fields_ = [("name", c_char_p), ("parent", c_int32), ("transform", c_float * 10)]


class Rig(Structure):
    _fields_ = [("id", c_uint64), ("joints", List), ("sockets", List)]


class Pose(Structure):
    _fields_ = [
        ("joint_count", c_size_t),
        ("local", c_void_p),
        ("joint_matrices", c_void_p),
        ("binding_count", c_size_t),
        ("skinning_matrices", c_void_p),
    ]


class Bytes(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Credentials(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("tls", c_int32),
        ("token", c_char_p),
        ("ca_file", c_char_p),
        ("server_name", c_char_p),
        ("certificate_file", c_char_p),
        ("key_file", c_char_p),
        ("insecure", c_int32),
    ]


class Interest(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("nearest", c_uint32),
        ("around", c_uint64),
        ("has_centre", c_int32),
        ("centre", c_double * 3),
        ("radius", c_double),
        ("bytes_per_second", c_double),
    ]


class ControlOptions(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("axes", c_int32),
        ("retry_seconds", c_double),
        ("credentials", POINTER(Credentials)),
    ]


class StreamOptions(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("axes", c_int32),
        ("encoding", c_int32),
        ("send_rate", c_double),
        ("name", c_char_p),
        ("interest", POINTER(Interest)),
        ("credentials", POINTER(Credentials)),
    ]


class Character(Structure):
    _fields_ = [
        ("id", c_uint64),
        ("game_id", c_uint64),
        ("rig", c_uint64),
        ("placement", Placement),
        ("state", c_char_p),
        ("clip", c_char_p),
        ("clip_time", c_double),
    ]


class Scene(Structure):
    _fields_ = [
        ("moment", Moment),
        ("characters", List),
        ("events", List),
        ("entered", List),
        ("left", List),
        ("is_new_world", c_int32),
        ("has_missed_events", c_int32),
    ]
