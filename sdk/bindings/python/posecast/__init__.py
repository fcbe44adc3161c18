"""Drive Posecast's characters, in this process or on a server, and read their poses and events."""

from posecast._native import Code, Error
from posecast._stream import Frame, SeenCharacter, Stream
from posecast._values import (
    Axes,
    Credentials,
    Event,
    Hit,
    Machine,
    Moment,
    Movement,
    Phase,
    Placement,
    Pose,
    Report,
    Rig,
    Socket,
    State,
)
from posecast._world import Character, RemoteWorld, World

__all__ = [
    "Axes",
    "Character",
    "Code",
    "Credentials",
    "Error",
    "Event",
    "Frame",
    "Hit",
    "Machine",
    "Moment",
    "Movement",
    "Phase",
    "Placement",
    "Pose",
    "RemoteWorld",
    "Report",
    "Rig",
    "SeenCharacter",
    "Socket",
    "State",
    "Stream",
    "World",
]
