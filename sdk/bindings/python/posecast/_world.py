"""Worlds and their characters, for a game server or a tool."""

import contextlib
import json
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_uint64, pointer, string_at
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from posecast import _declarations as c
from posecast import _values as values
from posecast._native import Handle, numbers, slices_of, string, text, unsigned
from posecast._values import Axes, Credentials, File, Hit, Moment, Placement, Pose, Report, Rig, State


@dataclass(frozen=True)
class Character:
    """A character of a world. Its commands are checked at once, and apply on the next tick."""

    world: "Authority" = field(repr=False)
    id: int

    def set_float(self, name: str, value: float) -> None:
        self._send(c.SET_FLOAT, name, number=value)

    def set_int(self, name: str, value: int) -> None:
        self._send(c.SET_INT, name, number=operator.index(value))

    def set_bool(self, name: str, value: bool) -> None:
        self._send(c.SET_BOOL, name, number=value)

    def set_trigger(self, name: str) -> None:
        """Sets a trigger, a flag that is cleared once a transition has used it."""
        self._send(c.SET_TRIGGER, name)

    def reset_trigger(self, name: str) -> None:
        self._send(c.RESET_TRIGGER, name)

    def set_id(self, name: str, value: str) -> None:
        """Sets a parameter of type id, whose value is a name such as "crouch"."""
        self._send(c.SET_ID, name, value)

    def set_vector(self, name: str, value: Iterable[float]) -> None:
        self._send(c.SET_VECTOR, name, placement=Placement(tuple(value)))

    def set_target(self, name: str, in_world: Iterable[float]) -> None:
        """Sets a target parameter, a point to look at or reach for, in world space."""
        self._send(c.SET_TARGET, name, placement=Placement(tuple(in_world)))

    def place(
        self,
        position: Iterable[float] | None = None,
        rotation: Iterable[float] | None = None,
        *,
        teleport: bool = False,
    ) -> None:
        """Moves or turns the character. It keeps its position or its rotation if that is left out."""
        if position is not None:
            placement = Placement(tuple(position), (0, 0, 0, 0) if rotation is None else tuple(rotation))
            self._send(c.TELEPORT if teleport else c.PLACE, placement=placement)
        elif rotation is not None:
            self._send(c.SET_ROTATION, number=teleport, placement=Placement(rotation=tuple(rotation)))

    def set_rate(self, rate: float) -> None:
        """Sets the playback rate, from 0 to 100. 1 is normal speed."""
        self._send(c.SET_RATE, number=rate)

    def play(self, state: str, *, machine: str = "main", fade: float = 0) -> None:
        """Makes `machine` enter `state`, with a cross-fade of `fade` seconds."""
        self._send(c.PLAY, machine, state, fade)

    def attach(self, slot: str, graph: str, *, fade: float = 0) -> None:
        """Plays `graph` in a slot of the character's graph, replacing any graph that is there."""
        self._send(c.ATTACH, slot, graph, fade)

    def detach(self, slot: str, *, fade: float = 0) -> None:
        """Empties a slot, with a cross-fade of `fade` seconds."""
        self._send(c.DETACH, slot, number=fade)

    def set_layer_weight(self, layer: str, weight: float) -> None:
        """Overrides the weight that the graph gives to a layer."""
        self._send(c.SET_LAYER_WEIGHT, layer, number=weight)

    def change_graph(self, graph: str, *, fade: float = 0) -> None:
        """Switches the character to another graph, with a cross-fade of `fade` seconds."""
        self._send(c.CHANGE_GRAPH, "", graph, fade)

    def apply_root_motion(self, applies: bool) -> None:
        """Sets whether root motion moves the character. It is reported either way."""
        self._send(c.APPLY_ROOT_MOTION, number=applies)

    def send(self, command: Mapping[str, Any]) -> None:
        """Sends any Command of command.proto, in its JSON form and the world's axes."""
        self._send(c.JSON, "", _json_of(command))

    def despawn(self) -> None:
        self.world._call("despawn", _id_of(self))

    def state(self) -> State:
        """Returns the character's state as of the last tick."""
        return self.world._fetch("get", POINTER(c.State)(), values.state_of, _id_of(self))

    def _send(
        self, kind: int, name: str = "", words: str = "", number: float = 0, placement: Placement = Placement()
    ) -> None:
        self.world._send(
            c.Command(
                kind=kind,
                character=_id_of(self),
                name=text(name),
                text=text(words),
                number=number,
                placement=values.native_placement(placement),
            )
        )


def _id_of(character: Character | int) -> c_uint64:
    return c_uint64(unsigned(character.id if isinstance(character, Character) else character))


def _json_of(message: Mapping[str, Any]) -> str:
    """Returns a command or a query as JSON, in which a Character stands for its id and a NumPy array for a list."""

    def plain(value: object) -> object:
        if isinstance(value, Character):
            return value.id
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")

    return json.dumps(dict(message), default=plain)


class Authority(Handle):
    """The calls that are the same for a world in this process and for one on a server."""

    _batch: list[c.Command] | None = None

    def spawn(
        self,
        graph: str = "",
        position: Iterable[float] = (0, 0, 0),
        rotation: Iterable[float] = (0, 0, 0, 1),
        *,
        variation: str = "",
        rig: str = "",
        game_id: int = 0,
        groups: int = 1,
    ) -> Character:
        """Adds a character, which appears on the next tick."""
        new = c.NewCharacter(
            graph=text(graph),
            variation=text(variation),
            rig=text(rig),
            game_id=unsigned(game_id),
            groups=unsigned(groups, 32),
            has_groups=1,
            placement=values.native_placement(Placement(tuple(position), tuple(rotation))),
        )
        return self._fetch("spawn", c_uint64(), lambda given: Character(self, given.value), byref(new))

    def character(self, character_id: int) -> Character:
        """Returns a Character for an existing id, without checking that the world has it."""
        return Character(self, unsigned(character_id))

    @contextlib.contextmanager
    def batch(self) -> Iterator[None]:
        """Collects the commands of a `with` block, and sends them in one call at its end, unless the block raises.

        Consecutive commands for the same character apply atomically, and the first failure is raised.
        """
        with self._lock:
            outer, commands = self._batch, list[c.Command]()
            self._batch = commands
            try:
                yield
            finally:
                self._batch = outer
            self._send(*commands)

    def step(self) -> Report:
        """Runs one tick, and returns its report."""
        if self._is_in_batch():
            raise ValueError("a step in a batch would run without its commands")
        return self._fetch("step", POINTER(c.Report)(), values.report_of)

    def raycast(
        self,
        origin: Iterable[float],
        direction: Iterable[float],
        *,
        length: float | None = None,
        radius: float = 0,
        pierce: bool = False,
        when: float | Moment = 0,
        ignore: Character | int = 0,
        groups: int = 0xFFFFFFFF,
    ) -> list[Hit]:
        """Returns what a ray hits, with the nearest first. `when` is seconds ago, or a frame's moment."""
        query = c.HitQuery(
            shape=c.PIERCING_RAY if pierce else c.RAY,
            origin=numbers(origin, 3),
            direction=numbers(direction, 3),
            length=length or 0,
            radius=radius,
        )
        return self._find_hits(query, when, ignore, groups) if length != 0 else []

    def overlap(
        self,
        centre: Iterable[float],
        radius: float,
        *,
        when: float | Moment = 0,
        ignore: Character | int = 0,
        groups: int = 0xFFFFFFFF,
    ) -> list[Hit]:
        """Returns every hitbox that touches the sphere."""
        return self._find_hits(
            c.HitQuery(shape=c.OVERLAP, origin=numbers(centre, 3), radius=radius), when, ignore, groups
        )

    def query(self, name: str, /, **request: Any) -> dict[str, Any]:
        """Answers any query of control.proto, in its JSON form and the world's axes.

        For example: `world.query("Explain", character=hero)`.
        """
        response: str = self._fetch(
            "query", c_char_p(), lambda given: string(given.value), text(name), text(_json_of(request))
        )
        return dict(json.loads(response))

    def save_snapshot(self, character: Character | int = 0) -> bytes:
        """Returns a snapshot of `character`, or of the whole world if `character` is 0."""
        return self._fetch(
            "save_snapshot", c.Bytes(), lambda saved: string_at(saved.data, saved.size), _id_of(character)
        )

    def load_snapshot(self, snapshot: bytes, character: Character | int = 0) -> None:
        """Restores `character` from a snapshot, or the whole world if `character` is 0."""
        data = memoryview(snapshot).tobytes()
        self._call("load_snapshot", _id_of(character), data, c_size_t(len(data)))

    def _is_in_batch(self) -> bool:
        with self._lock:
            return self._batch is not None

    def _send(self, *commands: c.Command) -> None:
        """Sends `commands` now, or adds them to the open batch if there is one."""
        with self._lock:
            if self._batch is not None:
                self._batch.extend(commands)
            else:
                self._call("send", (c.Command * len(commands))(*commands), c_size_t(len(commands)), None)

    def _find_hits(self, query: c.HitQuery, when: float | Moment, ignore: Character | int, groups: int) -> list[Hit]:
        """Adds the time and the filter to `query`, runs it, and returns its hits."""
        if isinstance(when, Moment):
            query.moment = c.Moment(unsigned(when.from_tick), unsigned(when.to_tick), when.fraction)
        else:
            query.seconds_ago = when
        query.ignore = _id_of(ignore)
        query.groups = unsigned(groups, 32)
        query.has_groups = 1
        return self._fetch("find_hits", c.List(), values.hits_of, byref(query))


class World(Authority):
    """A world in this process. `assets` is a folder, a pack, or one graph."""

    def __init__(
        self,
        assets: File,
        *,
        tick_rate: float = 30,
        history_seconds: float = 1,
        max_moment_ticks: int = 0,
        axes: Axes = Axes.POSECAST,
    ) -> None:
        options = c.WorldOptions(
            tick_rate=tick_rate, history_seconds=history_seconds, max_moment_ticks=unsigned(max_moment_ticks)
        )
        super().__init__("world", "world", text(os.fspath(assets)), byref(options), Axes(axes))

    def rig(self, character: Character | int) -> Rig:
        return self._fetch("rig", POINTER(c.Rig)(), values.rig_of, _id_of(character))

    def pose(self, character: Character | int) -> Pose:
        """Returns the character's pose as of the last tick."""
        return self._fetch("pose", POINTER(c.Pose)(), values.pose_of, _id_of(character))


class RemoteWorld(Authority):
    """A server's world, which need not exist yet. The world goes on running after this object is closed.

    Calls are retried for `retry_seconds` while the server is unavailable. To survive a server's restart, make that
    longer than the restart takes.
    """

    def __init__(
        self,
        address: str,
        name: str,
        *,
        credentials: Credentials = Credentials(),
        axes: Axes = Axes.POSECAST,
        retry_seconds: float = 2,
    ) -> None:
        options = c.ControlOptions(
            axes=Axes(axes), retry_seconds=retry_seconds, credentials=pointer(values.native_credentials(credentials))
        )
        super().__init__("client", "control", text(address), text(name), byref(options))

    def create(
        self, *, stepped: bool = False, tick_rate: float = 30, history_seconds: float = 1, max_moment_ticks: int = 0
    ) -> None:
        options = c.WorldOptions(
            stepped=bool(stepped),
            tick_rate=tick_rate,
            history_seconds=history_seconds,
            max_moment_ticks=unsigned(max_moment_ticks),
        )
        self._call("create_world", byref(options))

    def delete(self) -> None:
        """Deletes the world from its server."""
        self._call("delete_world")

    def set_token(self, token: str) -> None:
        """Sets the access token that later calls send."""
        self._call("set_token", text(token))

    def next_report(self, timeout: float = 0) -> Report | None:
        """Returns the next report of a world that runs on its own clock, or None if none arrives in `timeout`.

        Every tick since the first call of this method is reported, in order.
        """
        for seconds in slices_of(timeout):
            with self._lock:
                report = POINTER(c.Report)()
                self._call("next_report", c_double(seconds), byref(report))
                if report:
                    return values.report_of(report)
        return None
