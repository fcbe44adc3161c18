"""The commands that a character takes, and their conversion for C."""

import abc
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from posecast import _declarations as c
from posecast._json import json_of
from posecast._native import native_array, numbers, text, unsigned
from posecast._values import Vector


@dataclass(frozen=True)
class Target:
    """A point in world space, as the value of a target parameter."""

    position: Iterable[float]


# A value to give a parameter. A trigger takes a bool, and an id a str. A target takes a Target, or a vector in the
# character's own space.
Setting = bool | int | float | str | Iterable[float] | Target


@dataclass(frozen=True)
class Command:
    """One command, for no character or tick yet. Its fields are those of posecast_command."""

    kind: int
    name: str = ""
    words: str = ""
    number: float = 0
    position: Vector = (0, 0, 0)
    rotation: Vector = (0, 0, 0, 0)  # All zeros stand for a rotation that is left out.
    inertial: bool = False

    def native(self, character: int = 0, tick: int = 0) -> c.Command:
        return c.Command(
            kind=self.kind,
            character=character,
            name=text(self.name),
            text=text(self.words),
            number=self.number,
            placement=c.Placement(self.position, self.rotation),
            tick=unsigned(tick),
            inertial=bool(self.inertial),
        )


class CommandTarget(abc.ABC):
    """The commands, which a Character sends and a Commands collects."""

    def set_float(self, name: str, value: float) -> None:
        self._add(Command(c.SET_FLOAT, name, number=value))

    def set_int(self, name: str, value: int) -> None:
        self._add(Command(c.SET_INT, name, number=operator.index(value)))

    def set_bool(self, name: str, value: bool) -> None:
        self._add(Command(c.SET_BOOL, name, number=value))

    def set_trigger(self, name: str) -> None:
        """Sets a trigger, a flag that is cleared once a transition has used it."""
        self._add(Command(c.SET_TRIGGER, name))

    def reset_trigger(self, name: str) -> None:
        self._add(Command(c.RESET_TRIGGER, name))

    def set_id(self, name: str, value: str) -> None:
        """Sets a parameter of type id, whose value is a name such as "crouch"."""
        self._add(Command(c.SET_ID, name, value))

    def set_vector(self, name: str, value: Iterable[float]) -> None:
        self._add(Command(c.SET_VECTOR, name, position=numbers(value, 3)))

    def set_target(self, name: str, in_world: Iterable[float]) -> None:
        """Sets a target parameter, a point to look at or reach for, in world space."""
        self._add(Command(c.SET_TARGET, name, position=numbers(in_world, 3)))

    def place(
        self,
        position: Iterable[float] | None = None,
        rotation: Iterable[float] | None = None,
        *,
        teleport: bool = False,
    ) -> None:
        """Moves or turns the character. It keeps its position or its rotation if that is left out."""
        for command in place_commands(position, rotation, teleport):
            self._add(command)

    def set_rate(self, rate: float) -> None:
        """Sets the playback rate, from 0 to 100. 1 is normal speed."""
        self._add(Command(c.SET_RATE, number=rate))

    def set_scale(self, scale: float) -> None:
        """Sets the character's size, from 0.01 to 100, where 1 is that of its rig."""
        self._add(Command(c.SET_SCALE, number=scale))

    def show_part(self, part: str, visible: bool = True) -> None:
        """Shows or hides a named part of the character's mesh."""
        self._add(Command(c.SHOW_PART, part, number=visible))

    def play(self, state: str, *, machine: str = "main", fade: float = 0, inertial: bool = False) -> None:
        """Makes `machine` enter `state`, with a fade of `fade` seconds. That is a cross-fade, unless `inertial`."""
        self._add(Command(c.PLAY, machine, state, fade, inertial=inertial))

    def attach(self, slot: str, graph: str, *, fade: float = 0, inertial: bool = False) -> None:
        """Plays `graph` in a slot of the character's graph, replacing any graph that is there."""
        self._add(Command(c.ATTACH, slot, graph, fade, inertial=inertial))

    def detach(self, slot: str, *, fade: float = 0, inertial: bool = False) -> None:
        """Empties a slot, with a fade of `fade` seconds."""
        self._add(Command(c.DETACH, slot, number=fade, inertial=inertial))

    def set_layer_weight(self, layer: str, weight: float) -> None:
        """Overrides the weight that the graph gives to a layer."""
        self._add(Command(c.SET_LAYER_WEIGHT, layer, number=weight))

    def change_graph(
        self, graph: str, *, fade: float = 0, variation: str = "", rig: str = "", inertial: bool = False
    ) -> None:
        """Switches the character to another graph, variation or rig, with a fade of `fade` seconds."""
        change = {"graph": graph, "duration": fade, "variation": variation, "rig": rig}
        self.send({"change_graph": change | {"fade": "inertial"} if inertial else change})

    def apply_root_motion(self, applies: bool) -> None:
        """Sets whether root motion moves the character. It is reported either way."""
        self._add(Command(c.APPLY_ROOT_MOTION, number=applies))

    def bind(self, blackboard: str) -> None:
        """Makes each of the blackboard's values drive the character's parameter of the same name."""
        self._add(Command(c.BIND, blackboard))

    def unbind(self, blackboard: str) -> None:
        """Undoes a `bind`. The parameters keep their values."""
        self._add(Command(c.UNBIND, blackboard))

    def send(self, command: Mapping[str, Any]) -> None:
        """Sends any Command of command.proto, in its JSON form and the world's axes."""
        self._add(Command(c.JSON, "", json_of(command)))

    @abc.abstractmethod
    def _add(self, command: Command) -> None:
        """Sends or collects the command."""


class Commands(CommandTarget):
    """Collects the commands of one input, for a client's `predict_input` and its game server's `send_input`."""

    def __init__(self) -> None:
        self._commands: list[Command] = []

    def __len__(self) -> int:
        return len(self._commands)

    def _add(self, command: Command) -> None:
        self._commands.append(command)


def place_commands(position: Iterable[float] | None, rotation: Iterable[float] | None, teleport: bool) -> list[Command]:
    """Returns the command that sets whichever of the position and the rotation are given, or none if neither is."""
    turn = (0, 0, 0, 0) if rotation is None else numbers(rotation, 4)
    if position is not None:
        return [Command(c.TELEPORT if teleport else c.PLACE, position=numbers(position, 3), rotation=turn)]
    return [] if rotation is None else [Command(c.SET_ROTATION, number=teleport, rotation=turn)]


def _setting_command(name: str, value: Any) -> Command:
    """Returns the command that sets a parameter, of the kind that suits the value's type."""
    if isinstance(value, bool | np.bool_):
        return Command(c.SET_BOOL, name, number=bool(value))
    if isinstance(value, Real):
        return Command(c.SET_INT if isinstance(value, Integral) else c.SET_FLOAT, name, number=float(value))
    if isinstance(value, str):
        return Command(c.SET_ID, name, value)
    if isinstance(value, Target):
        return Command(c.SET_TARGET, name, position=numbers(value.position, 3))
    if isinstance(value, Iterable):
        return Command(c.SET_VECTOR, name, position=numbers(value, 3))
    raise TypeError(f"the parameter {name!r} cannot be a {type(value).__name__}")


def native_settings(values: Mapping[str, Setting]) -> Any:
    """Returns a C array of the commands that set these parameters."""
    return native_array(c.Command, (_setting_command(name, value).native() for name, value in values.items()))
