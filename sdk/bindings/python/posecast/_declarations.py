# Generated from the C headers by sdk/bindings/generator. Do not edit.
"""The constants, structs and functions of the C headers."""

import ctypes
from typing import Any


class Sized(ctypes.Structure):
    """A struct that is passed in, and so starts with its size."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


OK = 0
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
OUT_OF_RANGE = 11
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16
AXES_POSECAST = 0
AXES_GODOT = 1
AXES_UNITY = 2
AXES_UNREAL = 3
SET_BOOL = 1
SET_INT = 2
SET_FLOAT = 3
SET_ID = 4
SET_VECTOR = 5
SET_TARGET = 6
SET_TRIGGER = 7
RESET_TRIGGER = 8
PLACE = 9
TELEPORT = 10
SET_RATE = 11
PLAY = 12
ATTACH = 13
DETACH = 14
SET_LAYER_WEIGHT = 15
CHANGE_GRAPH = 16
APPLY_ROOT_MOTION = 17
JSON = 18
SET_ROTATION = 19
MARK_INPUT = 20
BIND = 21
UNBIND = 22
SET_SCALE = 23
SHOW_PART = 24
CUE = 1
NATIVE_EVENT = 2
GRAPH_EVENT = 3
ID_EVENT = 4
FOOT_EVENT = 5
POINT = 1
BEGIN = 2
END = 3
RAY = 0
PIERCING_RAY = 1
OVERLAP = 2
CAPSULE = 3
REASON_HIT = 1
REASON_MISSED = 2
REASON_NOBODY = 3
REASON_IGNORED = 4
REASON_GROUPS = 5
REASON_HITBOX_GROUP = 6
REASON_WINDOW = 7
REASON_OBSTACLE = 8
REASON_PROP = 9
BOOL = 1
INT = 2
FLOAT = 3
ID = 4
VECTOR = 5
TARGET = 6
TRIGGER = 7
POSES = 0
PLAIN = 1
RECIPES = 2
RELIABLE = 0
DATAGRAMS = 1
NO_ACTION = 0
CONNECT = 1
CLOSE = 2


class List(ctypes.Structure):
    _fields_ = [("items", ctypes.c_void_p), ("count", ctypes.c_size_t), ("stride", ctypes.c_size_t)]


class Placement(ctypes.Structure):
    _fields_ = [("position", ctypes.c_double * 3), ("rotation", ctypes.c_double * 4)]


class Transform(ctypes.Structure):
    _fields_ = [("translation", ctypes.c_float * 3), ("rotation", ctypes.c_float * 4), ("scale", ctypes.c_float * 3)]


class Tier(ctypes.Structure):
    _fields_ = [("error", ctypes.c_double), ("drop_below", ctypes.c_double), ("every", ctypes.c_uint32)]


class WorldOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("stepped", ctypes.c_int32),
        ("tick_rate", ctypes.c_double),
        ("history_seconds", ctypes.c_double),
        ("max_moment_ticks", ctypes.c_uint64),
        ("has_history_seconds", ctypes.c_int32),
        ("has_no_ground", ctypes.c_int32),
        ("ground", ctypes.c_double),
        ("tiers", ctypes.POINTER(Tier)),
        ("tier_count", ctypes.c_size_t),
        ("exposed_parameters", ctypes.POINTER(ctypes.c_char_p)),
        ("exposed_parameter_count", ctypes.c_size_t),
        ("exposed_curves", ctypes.POINTER(ctypes.c_char_p)),
        ("exposed_curve_count", ctypes.c_size_t),
    ]


class Command(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("kind", ctypes.c_int32),
        ("character", ctypes.c_uint64),
        ("name", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("number", ctypes.c_double),
        ("placement", Placement),
        ("tick", ctypes.c_uint64),
        ("inertial", ctypes.c_int32),
    ]


class NewCharacter(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("groups", ctypes.c_uint32),
        ("graph", ctypes.c_char_p),
        ("variation", ctypes.c_char_p),
        ("rig", ctypes.c_char_p),
        ("game_id", ctypes.c_uint64),
        ("placement", Placement),
        ("has_groups", ctypes.c_uint64),
        ("parameters", ctypes.POINTER(Command)),
        ("parameter_count", ctypes.c_size_t),
        ("blackboards", ctypes.POINTER(ctypes.c_char_p)),
        ("blackboard_count", ctypes.c_size_t),
        ("seed", ctypes.c_uint64),
        ("has_seed", ctypes.c_int32),
        ("ignores_root_motion", ctypes.c_int32),
        ("scale", ctypes.c_double),
    ]


class Event(ctypes.Structure):
    _fields_ = [
        ("tick", ctypes.c_uint64),
        ("character", ctypes.c_uint64),
        ("name", ctypes.c_char_p),
        ("payload", ctypes.c_char_p),
        ("source", ctypes.c_char_p),
        ("kind", ctypes.c_int32),
        ("phase", ctypes.c_int32),
        ("weight", ctypes.c_float),
        ("fraction", ctypes.c_float),
        ("parent", ctypes.c_uint64),
        ("index", ctypes.c_uint32),
        ("is_view_change", ctypes.c_int32),
    ]


class Movement(ctypes.Structure):
    _fields_ = [
        ("character", ctypes.c_uint64),
        ("game_id", ctypes.c_uint64),
        ("placement", Placement),
        ("root_motion", Placement),
    ]


class ActiveState(ctypes.Structure):
    _fields_ = [("machine", ctypes.c_char_p), ("state", ctypes.c_char_p)]


class Hit(ctypes.Structure):
    _fields_ = [
        ("character", ctypes.c_uint64),
        ("game_id", ctypes.c_uint64),
        ("joint", ctypes.c_char_p),
        ("hitbox", ctypes.c_char_p),
        ("group", ctypes.c_char_p),
        ("point", ctypes.c_double * 3),
        ("normal", ctypes.c_double * 3),
        ("distance", ctypes.c_double),
        ("attacker", ctypes.c_uint64),
        ("weapon", ctypes.c_char_p),
        ("parent", ctypes.c_uint64),
        ("parent_game_id", ctypes.c_uint64),
        ("fraction", ctypes.c_double),
        ("windows", List),
        ("states", List),
    ]


class Failure(ctypes.Structure):
    _fields_ = [("character", ctypes.c_uint64), ("message", ctypes.c_char_p), ("code", ctypes.c_int32)]


class StateChange(ctypes.Structure):
    _fields_ = [
        ("character", ctypes.c_uint64),
        ("machine", ctypes.c_char_p),
        ("from", ctypes.c_char_p),
        ("to", ctypes.c_char_p),
    ]


class Report(ctypes.Structure):
    _fields_ = [
        ("tick", ctypes.c_uint64),
        ("events", List),
        ("movements", List),
        ("strikes", List),
        ("failures", List),
        ("state_changes", List),
        ("retracted", List),
        ("retracted_strikes", List),
    ]


class Moment(ctypes.Structure):
    _fields_ = [("from_tick", ctypes.c_uint64), ("to_tick", ctypes.c_uint64), ("fraction", ctypes.c_double)]


class HitQuery(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("shape", ctypes.c_int32),
        ("origin", ctypes.c_double * 3),
        ("direction", ctypes.c_double * 3),
        ("length", ctypes.c_double),
        ("radius", ctypes.c_double),
        ("seconds_ago", ctypes.c_double),
        ("moment", Moment),
        ("ignore", ctypes.c_uint64),
        ("groups", ctypes.c_uint32),
        ("has_groups", ctypes.c_uint64),
        ("ignored", ctypes.POINTER(ctypes.c_uint64)),
        ("ignored_count", ctypes.c_size_t),
        ("hitbox_groups", ctypes.POINTER(ctypes.c_char_p)),
        ("hitbox_group_count", ctypes.c_size_t),
        ("end", ctypes.c_double * 3),
        ("skip_windows", ctypes.POINTER(ctypes.c_char_p)),
        ("skip_window_count", ctypes.c_size_t),
        ("blocked_by_obstacles", ctypes.c_int32),
    ]


class HitAnswer(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int32), ("message", ctypes.c_char_p), ("hits", List)]


class HitExplanation(ctypes.Structure):
    _fields_ = [
        ("hits", List),
        ("reason", ctypes.c_int32),
        ("text", ctypes.c_char_p),
        ("hit", ctypes.POINTER(Hit)),
        ("gap", ctypes.c_double),
        ("name", ctypes.c_char_p),
        ("point", ctypes.c_double * 3),
    ]


class LocateQuery(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("hitboxes", ctypes.c_int32),
        ("character", ctypes.c_uint64),
        ("seconds_ago", ctypes.c_double),
        ("moment", Moment),
        ("joints", ctypes.POINTER(ctypes.c_char_p)),
        ("joint_count", ctypes.c_size_t),
        ("sockets", ctypes.POINTER(ctypes.c_char_p)),
        ("socket_count", ctypes.c_size_t),
    ]


class Location(ctypes.Structure):
    _fields_ = [
        ("code", ctypes.c_int32),
        ("message", ctypes.c_char_p),
        ("placement", Placement),
        ("joints", List),
        ("sockets", List),
        ("hitboxes", List),
    ]


class Obstacle(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("name", ctypes.c_char_p),
        ("placement", Placement),
        ("half_extents", ctypes.c_double * 3),
        ("radius", ctypes.c_double),
        ("vertices", ctypes.POINTER(ctypes.c_float)),
        ("vertex_count", ctypes.c_size_t),
        ("indices", ctypes.POINTER(ctypes.c_uint32)),
        ("index_count", ctypes.c_size_t),
    ]


class Machine(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("state", ctypes.c_char_p),
        ("seconds", ctypes.c_double),
        ("normalized_time", ctypes.c_double),
        ("transition_from", ctypes.c_char_p),
        ("transition_progress", ctypes.c_double),
    ]


class Parameter(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int32),
        ("number", ctypes.c_double),
        ("text", ctypes.c_char_p),
        ("position", ctypes.c_double * 3),
    ]


class Graph(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("parameters", List),
        ("variations", List),
        ("slots", List),
        ("layers", List),
    ]


class NamedNumber(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("number", ctypes.c_double)]


class OpenWindow(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("source", ctypes.c_char_p),
        ("kind", ctypes.c_int32),
        ("progress", ctypes.c_float),
        ("weight", ctypes.c_float),
    ]


class State(ctypes.Structure):
    _fields_ = [
        ("tick", ctypes.c_uint64),
        ("graph", ctypes.c_char_p),
        ("placement", Placement),
        ("rate", ctypes.c_double),
        ("machines", List),
        ("parameters", List),
        ("windows", List),
        ("curves", List),
        ("clip", ctypes.c_char_p),
        ("clip_time", ctypes.c_double),
        ("blackboards", List),
        ("game_id", ctypes.c_uint64),
        ("parent", ctypes.c_uint64),
        ("is_limp", ctypes.c_int32),
        ("is_asleep", ctypes.c_int32),
        ("scale", ctypes.c_double),
        ("rig", ctypes.c_char_p),
        ("morphs", List),
        ("is_face_up", ctypes.c_int32),
    ]


class Joint(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("parent", ctypes.c_int32), ("rest", Transform)]


class Socket(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("joint", ctypes.c_int32), ("offset", Transform)]


class Hitbox(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("group", ctypes.c_char_p),
        ("joint", ctypes.c_int32),
        ("offset", Transform),
        ("half_extents", ctypes.c_double * 3),
        ("radius", ctypes.c_double),
    ]


class SkinBinding(ctypes.Structure):
    _fields_ = [("joint", ctypes.c_int32), ("inverse_bind", ctypes.c_float * 16)]


class Rig(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
        ("joints", List),
        ("sockets", List),
        ("hitboxes", List),
        ("bindings", List),
        ("name", ctypes.c_char_p),
        ("morphs", List),
        ("parts", List),
    ]


class Pose(ctypes.Structure):
    _fields_ = [
        ("joint_count", ctypes.c_size_t),
        ("local", ctypes.POINTER(Transform)),
        ("joint_matrices", ctypes.POINTER(ctypes.c_float)),
        ("binding_count", ctypes.c_size_t),
        ("skinning_matrices", ctypes.POINTER(ctypes.c_float)),
    ]


class Bytes(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t)]


class Vertex(ctypes.Structure):
    _fields_ = [
        ("position", ctypes.c_float * 3),
        ("normal", ctypes.c_float * 3),
        ("bindings", ctypes.c_uint32 * 4),
        ("weights", ctypes.c_float * 4),
        ("texture_coordinates", ctypes.c_float * 2),
    ]


class MorphOffset(ctypes.Structure):
    _fields_ = [("vertex", ctypes.c_uint32), ("position", ctypes.c_float * 3), ("normal", ctypes.c_float * 3)]


class MorphShape(ctypes.Structure):
    _fields_ = [
        ("morph", ctypes.c_uint32),
        ("offset_count", ctypes.c_size_t),
        ("offsets", ctypes.POINTER(MorphOffset)),
        ("start", ctypes.c_float),
        ("peak", ctypes.c_float),
        ("end", ctypes.c_float),
        ("has_end", ctypes.c_int32),
    ]


class MeshPart(ctypes.Structure):
    _fields_ = [
        ("vertex_count", ctypes.c_size_t),
        ("vertices", ctypes.POINTER(Vertex)),
        ("index_count", ctypes.c_size_t),
        ("indices", ctypes.POINTER(ctypes.c_uint32)),
        ("base_color", ctypes.c_float * 4),
        ("texture", ctypes.c_int32),
        ("name", ctypes.c_char_p),
        ("shapes", List),
        ("alpha_cutoff", ctypes.c_float),
    ]


class Mesh(ctypes.Structure):
    _fields_ = [("parts", List), ("textures", List)]


class Interest(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("nearest", ctypes.c_uint32),
        ("around", ctypes.c_uint64),
        ("has_centre", ctypes.c_int32),
        ("centre", ctypes.c_double * 3),
        ("radius", ctypes.c_double),
        ("bytes_per_second", ctypes.c_double),
        ("characters", ctypes.POINTER(ctypes.c_uint64)),
        ("character_count", ctypes.c_size_t),
        ("tier_distances", ctypes.POINTER(ctypes.c_double)),
        ("tier_distance_count", ctypes.c_size_t),
        ("finest_tier", ctypes.c_uint64),
    ]


class ViewRule(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("has_only", ctypes.c_int32),
        ("interest", ctypes.POINTER(Interest)),
        ("only", ctypes.POINTER(ctypes.c_uint64)),
        ("only_count", ctypes.c_size_t),
        ("hidden", ctypes.POINTER(ctypes.c_uint64)),
        ("hidden_count", ctypes.c_size_t),
        ("owned", ctypes.POINTER(ctypes.c_uint64)),
        ("owned_count", ctypes.c_size_t),
    ]


class PlaybackOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("reconnect_seconds", ctypes.c_double),
        ("min_delay_seconds", ctypes.c_double),
        ("max_delay_seconds", ctypes.c_double),
        ("max_extrapolation_seconds", ctypes.c_double),
    ]


class Character(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
        ("game_id", ctypes.c_uint64),
        ("rig", ctypes.c_uint64),
        ("placement", Placement),
        ("state", ctypes.c_char_p),
        ("clip", ctypes.c_char_p),
        ("clip_time", ctypes.c_double),
        ("moment", Moment),
        ("parent", ctypes.c_uint64),
        ("tier", ctypes.c_uint32),
        ("is_predicted", ctypes.c_int32),
        ("scale", ctypes.c_double),
    ]


class Window(ctypes.Structure):
    _fields_ = [("begin", ctypes.POINTER(Event)), ("seconds", ctypes.c_double)]


class Scene(ctypes.Structure):
    _fields_ = [
        ("moment", Moment),
        ("characters", List),
        ("events", List),
        ("entered", List),
        ("left", List),
        ("is_new_world", ctypes.c_int32),
        ("has_missed_events", ctypes.c_int32),
        ("retracted", List),
        ("windows", List),
    ]


class Facts(ctypes.Structure):
    _fields_ = [
        ("states", List),
        ("parameters", List),
        ("curves", List),
        ("body_groups", List),
        ("parent_socket", ctypes.c_char_p),
        ("morphs", List),
        ("hidden_parts", List),
    ]


class Statistics(ctypes.Structure):
    _fields_ = [
        ("frames", ctypes.c_uint64),
        ("bytes", ctypes.c_uint64),
        ("clip_bytes", ctypes.c_uint64),
        ("events", ctypes.c_uint64),
        ("dropped_frames", ctypes.c_uint64),
        ("reconnections", ctypes.c_uint64),
        ("delay_seconds", ctypes.c_double),
        ("jitter_seconds", ctypes.c_double),
        ("buffered_seconds", ctypes.c_double),
        ("is_connected", ctypes.c_int32),
        ("delivery", ctypes.c_int32),
    ]


class EngineSkeleton(Sized):
    _fields_ = [("size", ctypes.c_uint32), ("joints", List), ("root_parent", ctypes.POINTER(Transform))]


class SkeletonBinding(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
        ("mismatches", ctypes.c_char_p),
        ("rig_joints", List),
        ("unmatched", List),
        ("misplaced", List),
        ("missing", List),
    ]


class PredictionOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("smoothing_seconds", ctypes.c_double),
        ("extra_latency_seconds", ctypes.c_double),
    ]


class PredictionStatus(ctypes.Structure):
    _fields_ = [
        ("is_active", ctypes.c_int32),
        ("tick", ctypes.c_uint64),
        ("hash", ctypes.c_uint64),
        ("corrections", ctypes.c_uint64),
        ("lead_seconds", ctypes.c_double),
    ]


class Credentials(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("tls", ctypes.c_int32),
        ("token", ctypes.c_char_p),
        ("ca_file", ctypes.c_char_p),
        ("server_name", ctypes.c_char_p),
        ("certificate_file", ctypes.c_char_p),
        ("key_file", ctypes.c_char_p),
        ("insecure", ctypes.c_int32),
    ]


class ControlOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("axes", ctypes.c_int32),
        ("retry_seconds", ctypes.c_double),
        ("credentials", ctypes.POINTER(Credentials)),
    ]


class StreamOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("axes", ctypes.c_int32),
        ("encoding", ctypes.c_int32),
        ("send_rate", ctypes.c_double),
        ("name", ctypes.c_char_p),
        ("interest", ctypes.POINTER(Interest)),
        ("credentials", ctypes.POINTER(Credentials)),
        ("playback", ctypes.POINTER(PlaybackOptions)),
        ("clip_cache", ctypes.c_char_p),
    ]


class PlayerOptions(Sized):
    _fields_ = [
        ("size", ctypes.c_uint32),
        ("axes", ctypes.c_int32),
        ("encoding", ctypes.c_int32),
        ("send_rate", ctypes.c_double),
        ("name", ctypes.c_char_p),
        ("interest", ctypes.POINTER(Interest)),
        ("token", ctypes.c_char_p),
        ("playback", ctypes.POINTER(PlaybackOptions)),
        ("delivery", ctypes.c_int32),
    ]


# The types of each function's result and parameters, by library and then by name.
FUNCTIONS: dict[str, dict[str, tuple[Any, list[Any]]]] = {
    "client": {
        "posecast_client_error": (ctypes.c_char_p, []),
        "posecast_control_open": (
            ctypes.c_int32,
            [ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ControlOptions), ctypes.POINTER(ctypes.c_void_p)],
        ),
        "posecast_control_close": (None, [ctypes.c_void_p]),
        "posecast_control_set_token": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_control_create_world": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(WorldOptions)]),
        "posecast_control_delete_world": (ctypes.c_int32, [ctypes.c_void_p]),
        "posecast_control_next_report": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_double, ctypes.POINTER(ctypes.POINTER(Report))],
        ),
        "posecast_control_graphs": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(List)]),
        "posecast_control_parameters": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(List)]),
        "posecast_control_add_graph": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(List)],
        ),
        "posecast_control_spawn": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(NewCharacter), ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_control_despawn": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_control_send": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.c_int32)],
        ),
        "posecast_control_write_blackboard": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(Command), ctypes.c_size_t],
        ),
        "posecast_control_read_blackboard": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(List)]),
        "posecast_control_delete_blackboard": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_control_set_obstacles": (
            ctypes.c_int32,
            [
                ctypes.c_void_p,
                ctypes.POINTER(Obstacle),
                ctypes.c_size_t,
                ctypes.POINTER(ctypes.c_char_p),
                ctypes.c_size_t,
            ],
        ),
        "posecast_control_step": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Report))]),
        "posecast_control_begin_step": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Report))]),
        "posecast_control_end_step": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.POINTER(Report))],
        ),
        "posecast_control_confirm": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_control_get": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(State))],
        ),
        "posecast_control_find_hits": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.POINTER(List)],
        ),
        "posecast_control_find_hits_batch": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.c_size_t, ctypes.POINTER(List)],
        ),
        "posecast_control_explain_hits": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.POINTER(ctypes.POINTER(HitExplanation))],
        ),
        "posecast_control_locate": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(LocateQuery), ctypes.c_size_t, ctypes.POINTER(List)],
        ),
        "posecast_control_query": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_char_p)],
        ),
        "posecast_control_save_snapshot": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(Bytes)]),
        "posecast_control_load_snapshot": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t],
        ),
        "posecast_control_hash": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.c_uint64), ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_control_set_view": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ViewRule)]),
        "posecast_control_eject": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]),
        "posecast_control_open_relay": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_control_open_datagram_relay": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_control_close_relay": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_control_relay_receive": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t],
        ),
        "posecast_control_relay_take_message": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(Bytes)],
        ),
        "posecast_stream_open": (
            ctypes.c_int32,
            [ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(StreamOptions), ctypes.POINTER(ctypes.c_void_p)],
        ),
        "posecast_stream_close": (None, [ctypes.c_void_p]),
        "posecast_stream_wait": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_double, ctypes.POINTER(ctypes.POINTER(Scene))],
        ),
        "posecast_stream_advance": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_double, ctypes.POINTER(ctypes.POINTER(Scene))],
        ),
        "posecast_stream_status": (ctypes.c_int32, [ctypes.c_void_p]),
        "posecast_stream_statistics": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Statistics))]),
        "posecast_stream_set_interest": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(Interest)]),
        "posecast_stream_set_token": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_stream_reconnect": (ctypes.c_int32, [ctypes.c_void_p]),
        "posecast_stream_rig": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Rig))],
        ),
        "posecast_stream_pose": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Pose))],
        ),
        "posecast_stream_facts": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Facts))],
        ),
        "posecast_stream_socket": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_char_p, ctypes.POINTER(Placement)],
        ),
        "posecast_stream_mesh": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Mesh))],
        ),
        "posecast_stream_bind_skeleton": (
            ctypes.c_int32,
            [
                ctypes.c_void_p,
                ctypes.c_uint64,
                ctypes.POINTER(EngineSkeleton),
                ctypes.POINTER(ctypes.POINTER(SkeletonBinding)),
            ],
        ),
        "posecast_stream_skeleton_pose": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint64, ctypes.POINTER(Transform), ctypes.c_size_t],
        ),
        "posecast_stream_unbind_skeleton": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_stream_predict": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(PredictionOptions)]),
        "posecast_stream_predict_input": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_stream_predict_status": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(PredictionStatus))],
        ),
    },
    "player": {
        "posecast_player_error": (ctypes.c_char_p, []),
        "posecast_player_open": (
            ctypes.c_int32,
            [ctypes.c_char_p, ctypes.POINTER(PlayerOptions), ctypes.POINTER(ctypes.c_void_p)],
        ),
        "posecast_player_close": (None, [ctypes.c_void_p]),
        "posecast_player_poll": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.c_int32)]),
        "posecast_player_receive": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]),
        "posecast_player_take_message": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(Bytes)]),
        "posecast_player_disconnected": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_player_take_udp_offer": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.c_char_p)]),
        "posecast_player_change_connection": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_int32]),
        "posecast_player_set_time": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_double]),
        "posecast_player_advance": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_double, ctypes.POINTER(ctypes.POINTER(Scene))],
        ),
        "posecast_player_skip_to_tick": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Scene))],
        ),
        "posecast_player_status": (ctypes.c_int32, [ctypes.c_void_p]),
        "posecast_player_statistics": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Statistics))]),
        "posecast_player_set_interest": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(Interest)]),
        "posecast_player_set_token": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_player_reconnect": (ctypes.c_int32, [ctypes.c_void_p]),
        "posecast_player_rig": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Rig))],
        ),
        "posecast_player_pose": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Pose))],
        ),
        "posecast_player_facts": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Facts))],
        ),
        "posecast_player_socket": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_char_p, ctypes.POINTER(Placement)],
        ),
        "posecast_player_mesh": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Mesh))],
        ),
        "posecast_player_bind_skeleton": (
            ctypes.c_int32,
            [
                ctypes.c_void_p,
                ctypes.c_uint64,
                ctypes.POINTER(EngineSkeleton),
                ctypes.POINTER(ctypes.POINTER(SkeletonBinding)),
            ],
        ),
        "posecast_player_skeleton_pose": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint64, ctypes.POINTER(Transform), ctypes.c_size_t],
        ),
        "posecast_player_unbind_skeleton": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_player_predict": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(PredictionOptions)]),
        "posecast_player_predict_input": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_player_predict_status": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(PredictionStatus))],
        ),
    },
    "world": {
        "posecast_world_error": (ctypes.c_char_p, []),
        "posecast_world_open": (
            ctypes.c_int32,
            [ctypes.c_char_p, ctypes.POINTER(WorldOptions), ctypes.c_int32, ctypes.POINTER(ctypes.c_void_p)],
        ),
        "posecast_world_close": (None, [ctypes.c_void_p]),
        "posecast_world_graphs": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(List)]),
        "posecast_world_parameters": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(List)]),
        "posecast_world_add_graph": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(List)],
        ),
        "posecast_world_spawn": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(NewCharacter), ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_world_despawn": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_world_send": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.c_int32)],
        ),
        "posecast_world_write_blackboard": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(Command), ctypes.c_size_t],
        ),
        "posecast_world_read_blackboard": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(List)]),
        "posecast_world_delete_blackboard": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p]),
        "posecast_world_set_obstacles": (
            ctypes.c_int32,
            [
                ctypes.c_void_p,
                ctypes.POINTER(Obstacle),
                ctypes.c_size_t,
                ctypes.POINTER(ctypes.c_char_p),
                ctypes.c_size_t,
            ],
        ),
        "posecast_world_step": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Report))]),
        "posecast_world_begin_step": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(ctypes.POINTER(Report))]),
        "posecast_world_end_step": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(Command), ctypes.c_size_t, ctypes.POINTER(ctypes.POINTER(Report))],
        ),
        "posecast_world_confirm": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_world_get": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(State))],
        ),
        "posecast_world_find_hits": (ctypes.c_int32, [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.POINTER(List)]),
        "posecast_world_find_hits_batch": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.c_size_t, ctypes.POINTER(List)],
        ),
        "posecast_world_explain_hits": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(HitQuery), ctypes.POINTER(ctypes.POINTER(HitExplanation))],
        ),
        "posecast_world_locate": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.POINTER(LocateQuery), ctypes.c_size_t, ctypes.POINTER(List)],
        ),
        "posecast_world_query": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_char_p)],
        ),
        "posecast_world_rig": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Rig))]),
        "posecast_world_mesh": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Mesh))],
        ),
        "posecast_world_pose": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.POINTER(Pose))],
        ),
        "posecast_world_save_snapshot": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(Bytes)]),
        "posecast_world_load_snapshot": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t],
        ),
        "posecast_world_hash": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(ctypes.c_uint64), ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_world_set_view": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ViewRule)]),
        "posecast_world_eject": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]),
        "posecast_world_open_relay": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_world_open_datagram_relay": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64)],
        ),
        "posecast_world_close_relay": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_uint64]),
        "posecast_world_relay_receive": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t],
        ),
        "posecast_world_relay_take_message": (
            ctypes.c_int32,
            [ctypes.c_void_p, ctypes.c_uint64, ctypes.POINTER(Bytes)],
        ),
    },
}
