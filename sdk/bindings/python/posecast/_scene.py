"""What a subscriber sees at one moment, and its conversion from C."""

from collections.abc import Callable
from ctypes import POINTER
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from posecast import _declarations as c
from posecast._events import Event, Window, events_of, windows_of
from posecast._native import Result, integers_of, items_of, string, strings_of, text
from posecast._rigs import Mesh, Pose, Rig, mesh_of, pose_of, rig_of
from posecast._values import Moment, Placement, Value, moment_of, named_numbers_of, parameters_of, placement_of

if TYPE_CHECKING:
    from posecast._viewer import Viewer


@dataclass(frozen=True)
class Facts:
    """All that a subscriber knows of a character besides its placement and its joints."""

    states: dict[str, str]  # The active state of each machine.
    parameters: dict[str, Value]  # The parameters that the world exposes.
    curves: dict[str, float]  # The curves that the world exposes.
    body_groups: dict[str, int]  # The variant to show of each switchable part of the mesh.
    parent_socket: str  # The socket of its parent that the character follows, or empty.
    morphs: dict[str, float]  # The weight of each morph target, in the rig's order.
    hidden_parts: list[str]  # The parts of the mesh that are not to be drawn.


@dataclass(frozen=True)
class SeenCharacter:
    """A character as it is to be drawn. Call its methods before taking the next frame."""

    id: int
    game_id: int
    placement: Placement
    state: str  # The state of its first machine, or empty if it has none.
    clip: str  # The clip to show, if the rig has no joints. Otherwise it is empty.
    clip_time: float
    rig_id: int  # Characters with the same id here have the same rig and mesh.
    moment: Moment  # The two ticks that its pose is mixed from.
    parent: int  # The character that it follows, or 0.
    tier: int  # The level of detail that it is sent in. 0 is the finest.
    is_predicted: bool  # Whether it is shown ahead of the rest of the scene.
    scale: float  # Its size, where 1 is that of its rig. Its pose already includes this.
    _viewer: "Viewer" = field(repr=False, compare=False)
    # The viewer's frame count when this object was made, which shows whether it has gone stale.
    _frame: int = field(repr=False, compare=False)

    def pose(self) -> Pose:
        return self._fetch("pose", POINTER(c.Pose)(), pose_of)

    def rig(self) -> Rig:
        return self._fetch("rig", POINTER(c.Rig)(), rig_of)

    def facts(self) -> Facts:
        return self._fetch("facts", POINTER(c.Facts)(), _facts_of)

    def socket(self, name: str) -> Placement:
        """Returns where the socket called `name` is in the world."""
        return self._fetch("socket", c.Placement(), placement_of, text(name))

    def mesh(self) -> Mesh | None:
        """Starts to download the rig's mesh, and returns None until it has arrived. Keep the result by `rig_id`."""
        return self._fetch("mesh", POINTER(c.Mesh)(), lambda given: mesh_of(given) if given else None)

    def _fetch(self, name: str, result: Any, copy: Callable[[Any], Result], *arguments: Any) -> Result:
        with self._viewer._lock:
            self._viewer._check_is_current(self)
            return self._viewer._fetch(name, result, copy, self.id, *arguments)


@dataclass(frozen=True)
class Frame:
    """All that the subscriber sees at one moment."""

    moment: Moment
    characters: dict[int, SeenCharacter]
    # The next six fields say what has happened since the frame before.
    events: list[Event]
    entered: list[int]  # The ids of the characters that came into view.
    left: list[int]  # The ids of the characters that went out of view.
    is_new_world: bool  # The world was replaced by another of the same name, so ticks and ids start again.
    has_missed_events: bool  # The stream fell so far behind that the server no longer had some events.
    retracted: list[Event] = field(default_factory=list)  # The events that were predicted, and did not happen.

    windows: list[Window] = field(default_factory=list)  # The windows that are open.

    @property
    def tick(self) -> int:
        """The last tick that the frame has fully reached."""
        return self.moment.to_tick if self.moment.fraction >= 1 else self.moment.from_tick


def _facts_of(pointer: Any) -> Facts:
    native = pointer.contents
    return Facts(
        {string(each.machine): string(each.state) for each in items_of(native.states, c.ActiveState)},
        parameters_of(native.parameters),
        named_numbers_of(native.curves),
        {name: int(variant) for name, variant in named_numbers_of(native.body_groups).items()},
        string(native.parent_socket),
        named_numbers_of(native.morphs),
        strings_of(native.hidden_parts),
    )


def frame_of(pointer: Any, viewer: "Viewer", number: int) -> Frame:
    """Copies the posecast_scene at `pointer`, which is frame `number` of `viewer`."""
    native = pointer.contents
    characters = {
        each.id: SeenCharacter(
            each.id,
            each.game_id,
            placement_of(each.placement),
            string(each.state),
            string(each.clip),
            each.clip_time,
            each.rig,
            moment_of(each.moment),
            each.parent,
            each.tier,
            bool(each.is_predicted),
            each.scale,
            viewer,
            number,
        )
        for each in items_of(native.characters, c.Character)
    }
    return Frame(
        moment_of(native.moment),
        characters,
        events_of(native.events),
        integers_of(native.entered),
        integers_of(native.left),
        bool(native.is_new_world),
        bool(native.has_missed_events),
        events_of(native.retracted),
        windows_of(native.windows),
    )
