"""A character as its game server sees it."""

from collections.abc import Sequence
from ctypes import POINTER
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from posecast import _declarations as c
from posecast._commands import Command, Commands, CommandTarget
from posecast._hits import Locate, Location
from posecast._native import Error
from posecast._state import State, state_of
from posecast._values import Moment, id_of

if TYPE_CHECKING:
    from posecast._authority import Authority


@dataclass(frozen=True)
class Character(CommandTarget):
    """A character of a world. Its commands are checked at once, and apply on the next tick."""

    world: "Authority" = field(repr=False)
    id: int

    def send_input(self, commands: Commands, tick: int) -> None:
        """Sends a player's predicted input, for the tick that its `predict_input` returned.

        An input whose tick has passed applies on the next. One that is over 5 s ahead is refused.
        """
        marked = [*commands._commands, Command(c.MARK_INPUT)]
        self.world._send([each.native(id_of(self), tick) for each in marked])

    def despawn(self) -> None:
        self.world._call("despawn", id_of(self))

    def state(self) -> State:
        """Returns the character's state as of the last tick."""
        return self.world._fetch("get", POINTER(c.State)(), state_of, id_of(self))

    def locate(
        self,
        *,
        joints: Sequence[str] = (),
        sockets: Sequence[str] = (),
        hitboxes: bool = False,
        when: float | Moment = 0,
    ) -> Location:
        """Returns where the character and those parts of it are. `when` is seconds ago, or a frame's moment."""
        [answer] = self.world.locate([Locate(self, joints, sockets, hitboxes, when)])
        if isinstance(answer, Error):
            raise answer
        return answer

    def _add(self, command: Command) -> None:
        with self.world._lock:
            self.world._send([command.native(id_of(self), self.world._batch_tick)])
