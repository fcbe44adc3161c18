"""The calls that are the same for a world in this process and for one on a server."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_uint64, pointer
from dataclasses import dataclass
from typing import Any, NamedTuple

from posecast import _declarations as c
from posecast import _hits as hits
from posecast._character import Character
from posecast._commands import Setting, native_settings, place_commands
from posecast._graphs import Graph, graphs_of
from posecast._hits import ALL_GROUPS, Hit, HitExplanation, Locate, Location, Overlap, Ray
from posecast._json import json_of
from posecast._native import Error, Handle, bytes_of, native_array, native_texts, string, strings_of, text, unsigned
from posecast._obstacles import Obstacle, native_obstacle
from posecast._relay import Relay
from posecast._reports import Report, report_of
from posecast._subscription import Interest, native_interest
from posecast._values import Identity, Moment, Value, id_of, native_ids, native_placement, parameters_of


@dataclass(frozen=True)
class Correction:
    """Says where the game's own collision put a character. The other fields are the arguments of `Character.place`."""

    character: Identity
    position: Iterable[float] | None = None
    rotation: Iterable[float] | None = None
    teleport: bool = False


class StateHash(NamedTuple):
    """The hash of a world or a character at the end of a tick. Equal states have equal hashes everywhere."""

    tick: int
    hash: int


class Authority(Handle):
    """The calls that a World and a RemoteWorld share."""

    _batch: list[c.Command] | None = None  # The commands of the open batch, if there is one.
    _batch_tick = 0

    def graphs(self) -> dict[str, Graph]:
        """Returns all the graphs that characters can be spawned from."""
        return self._fetch("graphs", c.List(), graphs_of)

    def add_graph(self, name: str, graph: str | Mapping[str, Any]) -> list[str]:
        """Compiles JSON text, or a dict, as if it were NAME.graph.json among the assets. Returns its warnings."""
        source = graph if isinstance(graph, str) else json_of(graph)
        return self._fetch("add_graph", c.List(), strings_of, text(name), text(source))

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
        parameters: Mapping[str, Setting] | None = None,
        blackboards: Sequence[str] = (),
        seed: int | None = None,
        applies_root_motion: bool = True,
        scale: float = 1,
    ) -> Character:
        """Adds a character, which appears on the next tick.

        Its graph starts with the values of `parameters`, and then those of the `blackboards` that it is bound to.
        `seed` is for the graph's random choices, and by default is the character's id. A `rig` takes the place of the
        graph's own.
        """
        if scale == 0:
            raise ValueError("a scale must not be 0")
        settings, bound = native_settings(parameters or {}), native_texts(blackboards)
        new = c.NewCharacter(
            graph=text(graph),
            variation=text(variation),
            rig=text(rig),
            game_id=unsigned(game_id),
            groups=unsigned(groups, 32),
            has_groups=1,
            placement=native_placement(position, rotation),
            parameters=settings,
            parameter_count=len(settings),
            blackboards=bound,
            blackboard_count=len(bound),
            seed=unsigned(seed or 0),
            has_seed=seed is not None,
            ignores_root_motion=not applies_root_motion,
            scale=scale,
        )
        return self._fetch("spawn", c_uint64(), lambda given: Character(self, given.value), byref(new))

    def character(self, character_id: int) -> Character:
        """Returns a Character for an existing id, without checking that the world has it."""
        return Character(self, unsigned(character_id))

    @contextlib.contextmanager
    def batch(self, *, tick: int = 0) -> Iterator[None]:
        """Collects the commands of a `with` block, and sends them in one call at its end, unless the block raises.

        Consecutive commands for the same character apply atomically, and the first failure is raised. With a `tick`,
        the commands wait for that tick, whose report has their failures.
        """
        with self._lock:
            outer, commands = (self._batch, self._batch_tick), list[c.Command]()
            self._batch, self._batch_tick = commands, unsigned(tick) or self._batch_tick
            try:
                yield
            finally:
                self._batch, self._batch_tick = outer
            self._send(commands)

    def write_blackboard(self, name: str, values: Mapping[str, Setting]) -> None:
        """Sets values that drive the parameters of the characters that are bound to the blackboard. It may be new."""
        settings = native_settings(values)
        self._call("write_blackboard", text(name), settings, len(settings))

    def read_blackboard(self, name: str) -> dict[str, Value]:
        return self._fetch("read_blackboard", c.List(), parameters_of, text(name))

    def delete_blackboard(self, name: str) -> None:
        """Deletes a blackboard. The characters that were bound to it keep the values of their parameters."""
        self._call("delete_blackboard", text(name))

    def set_obstacles(self, obstacles: Mapping[str, Obstacle | None]) -> None:
        """Adds or replaces what stops ragdolls and hits, by name. None removes an obstacle, and all others stay."""
        added = native_array(c.Obstacle, (native_obstacle(n, it) for n, it in obstacles.items() if it is not None))
        removed = native_texts([name for name, it in obstacles.items() if it is None])
        self._call("set_obstacles", added, len(added), removed, len(removed))

    def step(self) -> Report:
        """Runs one tick, and returns its report."""
        return self._run_tick("step")

    def begin_step(self) -> Report:
        """Runs the first half of a tick, and returns all of its report but the strikes.

        Neither the history nor clients see the tick, and no other can run, until `end_step`.
        """
        return self._run_tick("begin_step")

    def end_step(self, corrections: Iterable[Correction] = ()) -> Report:
        """Moves characters to where the game's own collision put them, and runs the second half of the tick.

        The report has only what this half adds: strikes, retracted strikes and failures. A correction that the world
        refuses is among those failures, and the tick ends all the same.
        """
        commands = native_array(
            c.Command,
            (
                command.native(id_of(each.character))
                for each in corrections
                for command in place_commands(each.position, each.rotation, each.teleport)
            ),
        )
        return self._run_tick("end_step", commands, len(commands))

    def confirm(self, tick: int) -> None:
        """Makes the ticks up to `tick` final: after a rollback, nothing of them is delivered or retracted."""
        self._call("confirm", unsigned(tick))

    def raycast(
        self,
        origin: Iterable[float],
        direction: Iterable[float],
        *,
        length: float | None = None,
        radius: float = 0,
        pierce: bool = False,
        when: float | Moment = 0,
        ignore: Identity | Iterable[Identity] = (),
        groups: int = ALL_GROUPS,
        hitbox_groups: Sequence[str] = (),
        blocked_by_obstacles: bool = False,
        skip_windows: Sequence[str] = (),
    ) -> list[Hit]:
        """Returns what a ray hits, with the nearest first. The arguments are the fields of a Ray."""
        ray = Ray(
            origin,
            direction,
            length,
            radius,
            pierce,
            when=when,
            ignore=ignore,
            groups=groups,
            hitbox_groups=hitbox_groups,
            blocked_by_obstacles=blocked_by_obstacles,
            skip_windows=skip_windows,
        )
        return self._find_hits(ray)

    def overlap(
        self,
        centre: Iterable[float],
        radius: float,
        *,
        end: Iterable[float] | None = None,
        when: float | Moment = 0,
        ignore: Identity | Iterable[Identity] = (),
        groups: int = ALL_GROUPS,
        hitbox_groups: Sequence[str] = (),
        blocked_by_obstacles: bool = False,
        skip_windows: Sequence[str] = (),
    ) -> list[Hit]:
        """Returns every hitbox that touches a sphere or a capsule. The arguments are the fields of an Overlap."""
        overlap = Overlap(
            centre,
            radius,
            end,
            when=when,
            ignore=ignore,
            groups=groups,
            hitbox_groups=hitbox_groups,
            blocked_by_obstacles=blocked_by_obstacles,
            skip_windows=skip_windows,
        )
        return self._find_hits(overlap)

    def explain_hits(self, query: Ray | Overlap) -> HitExplanation:
        """Answers a hit query, and says why it hit or missed. That takes several times as long as finding its hits."""
        native = byref(hits.native_hit_query(query))
        return self._fetch("explain_hits", POINTER(c.HitExplanation)(), hits.explanation_of, native)

    def find_hits(self, queries: Iterable[Ray | Overlap]) -> list[list[Hit] | Error]:
        """Answers many hit queries in one call. A query that fails has its Error in the place of its hits."""
        native = native_array(c.HitQuery, map(hits.native_hit_query, queries))
        return self._fetch("find_hits_batch", c.List(), hits.hit_answers_of, native, len(native))

    def locate(self, queries: Iterable[Locate]) -> list[Location | Error]:
        """Locates many characters in one call. A query that fails has its Error in the place of its Location."""
        asked = list(queries)
        native = native_array(c.LocateQuery, map(hits.native_locate_query, asked))
        return self._fetch("locate", c.List(), lambda given: hits.locations_of(given, asked), native, len(native))

    def query(self, name: str, /, **request: Any) -> dict[str, Any]:
        """Answers any query of control.proto, in its JSON form and the world's axes.

        For example: `world.query("Explain", character=hero)`.
        """
        response: str = self._fetch(
            "query", c_char_p(), lambda given: string(given.value), text(name), text(json_of(request))
        )
        return dict(json.loads(response))

    def save_snapshot(self, character: Identity = 0) -> bytes:
        """Returns a snapshot of `character`, or of the whole world if `character` is 0."""
        return self._fetch("save_snapshot", c.Bytes(), bytes_of, id_of(character))

    def load_snapshot(self, snapshot: bytes, character: Identity = 0) -> None:
        """Restores `character` from a snapshot, or the whole world if `character` is 0."""
        data = memoryview(snapshot).tobytes()
        self._call("load_snapshot", id_of(character), data, len(data))

    def hash(self, character: Identity = 0) -> StateHash:
        """Returns the last tick, and the hash of `character` at its end, or of the whole world if `character` is 0."""
        tick, state = c_uint64(), c_uint64()
        self._call("hash", id_of(character), byref(tick), byref(state))
        return StateHash(tick.value, state.value)

    def set_view(
        self,
        subscriber: str,
        *,
        interest: Interest | None = None,
        only: Iterable[Identity] | None = None,
        hidden: Iterable[Identity] = (),
        owned: Iterable[Identity] = (),
    ) -> None:
        """Replaces the rule for what the present and future subscribers of that name see.

        `interest` replaces their own. They see nobody outside `only`, and nobody in `hidden`. They can predict those in
        `owned`. The empty name stands for all subscribers that have no rule of their own.
        """
        only_ids, hidden_ids, owned_ids = map(native_ids, (() if only is None else only, hidden, owned))
        rule = c.ViewRule(
            interest=None if interest is None else pointer(native_interest(**interest)),
            has_only=only is not None,
            only=only_ids,
            only_count=len(only_ids),
            hidden=hidden_ids,
            hidden_count=len(hidden_ids),
            owned=owned_ids,
            owned_count=len(owned_ids),
        )
        self._call("set_view", text(subscriber), byref(rule))

    def remove_view(self, subscriber: str) -> None:
        """Removes the rule of that name, so that the rule of the empty name applies."""
        self._call("set_view", text(subscriber), None)

    def eject(self, subscriber: str, reason: str = "") -> None:
        """Ends the streams of the subscribers of that name, whose present relays and tokens open no others."""
        self._call("eject", text(subscriber), text(reason))

    def open_relay(self, subscriber: str, *, datagrams: bool = False) -> Relay:
        """Returns a relay for one Player. View rules go by the name `subscriber`, which the player cannot change.

        With `datagrams`, which the player must be given too, the connection may lose, repeat and reorder messages.
        """
        return Relay(self, subscriber, datagrams)

    def _send(self, commands: list[c.Command]) -> None:
        """Sends `commands` now, or adds them to the open batch if there is one."""
        with self._lock:
            if self._batch is not None:
                self._batch.extend(commands)
            else:
                self._call("send", native_array(c.Command, commands), len(commands), None)

    def _run_tick(self, name: str, *arguments: Any) -> Report:
        """Calls the C function `name`, which runs a tick or half of one."""
        with self._lock:
            if self._batch is not None:
                raise ValueError("a step in a batch would run without its commands")
            return self._fetch(name, POINTER(c.Report)(), report_of, *arguments)

    def _find_hits(self, query: Ray | Overlap) -> list[Hit]:
        return self._fetch("find_hits", c.List(), hits.hits_of, byref(hits.native_hit_query(query)))
