"""What a tick reports, and its conversion from C."""

from dataclasses import dataclass, field
from typing import Any

from posecast import _declarations as c
from posecast._events import Event, events_of
from posecast._hits import Hit, hits_of
from posecast._native import Code, items_of, string
from posecast._values import Placement, placement_of


@dataclass(frozen=True)
class Movement:
    """Where a character is after a tick, and how its animation moved it."""

    character: int
    game_id: int
    placement: Placement
    root_motion: Placement  # The tick's root motion, in the character's own space at the start of the tick.


@dataclass(frozen=True)
class Failure:
    """Something that a tick could not do for a character, such as sweep a weapon that has lost its socket."""

    character: int
    code: Code
    message: str


@dataclass(frozen=True)
class StateChange:
    """A machine's move from one state to another."""

    character: int
    machine: str
    from_state: str  # It is empty if the machine has started.
    to_state: str  # It is empty if the machine has stopped.


@dataclass(frozen=True)
class Report:
    """All that happened in one tick."""

    tick: int
    events: list[Event]
    movements: list[Movement]
    strikes: list[Hit]
    failures: list[Failure]
    state_changes: list[StateChange] = field(default_factory=list)
    # These two were reported before a rollback, and did not happen when their ticks ran again.
    retracted: list[Event] = field(default_factory=list)
    retracted_strikes: list[Hit] = field(default_factory=list)


def report_of(pointer: Any) -> Report:
    """Copies the posecast_report at `pointer`."""
    native = pointer.contents
    return Report(
        native.tick,
        events_of(native.events),
        [
            Movement(each.character, each.game_id, placement_of(each.placement), placement_of(each.root_motion))
            for each in items_of(native.movements, c.Movement)
        ],
        hits_of(native.strikes),
        [
            Failure(each.character, Code(each.code), string(each.message))
            for each in items_of(native.failures, c.Failure)
        ],
        [
            StateChange(each.character, string(each.machine), string(getattr(each, "from")), string(each.to))
            for each in items_of(native.state_changes, c.StateChange)
        ],
        events_of(native.retracted),
        hits_of(native.retracted_strikes),
    )
