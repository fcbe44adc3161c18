"""Hit queries and Locate: what they ask and answer, and the conversion of both to and from C."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from posecast import _declarations as c
from posecast._native import Code, Error, items_of, native_texts, numbers, string, strings_of, unsigned
from posecast._values import Identity, Moment, Placement, Vector, id_of, native_ids, placement_of

ALL_GROUPS = 0xFFFFFFFF

_REASONS = {
    c.REASON_HIT: "hit",
    c.REASON_MISSED: "missed",
    c.REASON_NOBODY: "nobody",
    c.REASON_IGNORED: "ignored",
    c.REASON_GROUPS: "groups",
    c.REASON_HITBOX_GROUP: "hitbox_group",
    c.REASON_WINDOW: "window",
    c.REASON_OBSTACLE: "obstacle",
    c.REASON_PROP: "prop",
}


@dataclass(frozen=True, kw_only=True)
class HitFilter:
    """The time that a hit query is of, and whom it can hit."""

    when: float | Moment = 0  # Seconds ago, or the moment that a client showed.
    ignore: Identity | Iterable[Identity] = ()  # These characters and their followers are never hit.
    groups: int = ALL_GROUPS  # A character is hit only if it has one of these bits.
    hitbox_groups: Sequence[str] = ()  # If there are any, only hitboxes of these groups are hit.
    blocked_by_obstacles: bool = False  # Nothing behind one of the world's obstacles is hit.
    skip_windows: Sequence[str] = ()  # A character that has a window of one of these names open is not hit.


@dataclass(frozen=True)
class Ray(HitFilter):
    """Finds the first character in a ray's way, or with `pierce` each one. With a `radius`, it sweeps a sphere."""

    origin: Iterable[float]
    direction: Iterable[float]
    length: float | None = None  # The default is 1,000 m.
    radius: float = 0
    pierce: bool = False


@dataclass(frozen=True)
class Overlap(HitFilter):
    """Finds each hitbox within `radius` of `centre`, or of the line from there to `end`."""

    centre: Iterable[float]
    radius: float
    end: Iterable[float] | None = None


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
    fraction: float = 0  # When a weapon struck, from 0 at the tick before to 1 at this one.
    windows: tuple[str, ...] = ()  # The names of the windows that the character had open when it was hit, sorted.
    states: dict[str, str] = field(default_factory=dict, hash=False)  # The state that each of its machines was in.


@dataclass(frozen=True)
class HitExplanation:
    """The answer to a hit query, with why it hit or missed."""

    hits: list[Hit]
    reason: str  # A keyword of HitExplanation.Reason in hit.proto, such as "hit", "missed", "window" or "obstacle".
    text: str  # The whole explanation, as a sentence for a log.
    hit: Hit | None  # The hit that was made or prevented, or for a miss the nearest point of the nearest hitbox.
    gap: float  # The distance by which the shape missed.
    name: str  # The window or the obstacle that prevented the hit.
    point: Vector  # Where the obstacle was met, or for a miss the point of the shape's axis that came nearest.


@dataclass(frozen=True)
class Locate:
    """Asks where a character and its parts are, or were in the recent past."""

    character: Identity
    joints: Sequence[str] = ()
    sockets: Sequence[str] = ()
    hitboxes: bool = False  # Asks for all of the character's hitboxes too.
    when: float | Moment = 0  # Seconds ago, or the moment that a client showed.


@dataclass(frozen=True)
class Location:
    """Where a character and the parts that were asked for are in the world."""

    placement: Placement
    joints: dict[str, Placement]
    sockets: dict[str, Placement]
    hitboxes: list[Placement]  # These are in the order of the rig's hitboxes.


def _time_fields(when: float | Moment) -> dict[str, Any]:
    """Returns the fields of a C query that say what time it is of."""
    if isinstance(when, Moment):
        return {"moment": c.Moment(unsigned(when.from_tick), unsigned(when.to_tick), when.fraction)}
    return {"seconds_ago": when}


def native_hit_query(query: Ray | Overlap) -> c.HitQuery:
    ignored = native_ids(query.ignore if isinstance(query.ignore, Iterable) else [query.ignore])
    hitbox_groups, skip_windows = native_texts(query.hitbox_groups), native_texts(query.skip_windows)
    native = c.HitQuery(
        radius=query.radius,
        ignored=ignored,
        ignored_count=len(ignored),
        groups=unsigned(query.groups, 32),
        has_groups=1,
        hitbox_groups=hitbox_groups,
        hitbox_group_count=len(hitbox_groups),
        skip_windows=skip_windows,
        skip_window_count=len(skip_windows),
        blocked_by_obstacles=bool(query.blocked_by_obstacles),
        **_time_fields(query.when),
    )
    if isinstance(query, Ray):
        native.shape = c.PIERCING_RAY if query.pierce else c.RAY
        native.origin, native.direction = numbers(query.origin, 3), numbers(query.direction, 3)
        native.length = query.length or 0
        # A ray of no length finds nobody, but C would take that length for the default.
        if query.length == 0:
            native.groups = 0
    else:
        native.shape = c.OVERLAP if query.end is None else c.CAPSULE
        native.origin, native.end = numbers(query.centre, 3), numbers((0, 0, 0) if query.end is None else query.end, 3)
    return native


def native_locate_query(query: Locate) -> c.LocateQuery:
    joints, sockets = native_texts(query.joints), native_texts(query.sockets)
    return c.LocateQuery(
        character=id_of(query.character),
        joints=joints,
        joint_count=len(joints),
        sockets=sockets,
        socket_count=len(sockets),
        hitboxes=bool(query.hitboxes),
        **_time_fields(query.when),
    )


def _hit_of(native: c.Hit) -> Hit:
    return Hit(
        native.character,
        native.game_id,
        string(native.joint),
        string(native.hitbox),
        string(native.group),
        tuple(native.point),
        tuple(native.normal),
        native.distance,
        native.attacker,
        string(native.weapon),
        native.parent,
        native.parent_game_id,
        native.fraction,
        tuple(strings_of(native.windows)),
        {string(each.machine): string(each.state) for each in items_of(native.states, c.ActiveState)},
    )


def hits_of(native: c.List) -> list[Hit]:
    """Copies a C list of posecast_hit."""
    return [_hit_of(each) for each in items_of(native, c.Hit)]


def explanation_of(pointer: Any) -> HitExplanation:
    """Copies the posecast_hit_explanation at `pointer`."""
    native = pointer.contents
    return HitExplanation(
        hits_of(native.hits),
        _REASONS.get(native.reason, ""),
        string(native.text),
        _hit_of(native.hit.contents) if native.hit else None,
        native.gap,
        string(native.name),
        tuple(native.point),
    )


def hit_answers_of(native: c.List) -> list[list[Hit] | Error]:
    """Copies a C list of posecast_hit_answer."""
    return [_error_of(each) or hits_of(each.hits) for each in items_of(native, c.HitAnswer)]


def locations_of(native: c.List, queries: Sequence[Locate]) -> list[Location | Error]:
    """Copies the C list of posecast_location that answers `queries`."""

    def placements_of(listed: c.List) -> list[Placement]:
        return [placement_of(each) for each in items_of(listed, c.Placement)]

    return [
        _error_of(each)
        or Location(
            placement_of(each.placement),
            dict(zip(query.joints, placements_of(each.joints))),
            dict(zip(query.sockets, placements_of(each.sockets))),
            placements_of(each.hitboxes),
        )
        for each, query in zip(items_of(native, c.Location), queries)
    ]


def _error_of(answer: Any) -> Error | None:
    """Returns why one query of a batch has failed, if it has."""
    return Error(Code(answer.code), string(answer.message)) if answer.code != c.OK else None
