"""Drive Posecast's characters, in this process or on a server, and read their poses and events."""

import pkgutil

from posecast._native import Code, Error
from posecast._stream import Frame, SeenCharacter, Stream
from posecast._values import (
    Axes,
    Credentials,
    Event,
    Failure,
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

# Stubs that protoc generates from proto/ are the package posecast.v1, and may lie in another folder on the path.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Axes",
    "Character",
    "Code",
    "Credentials",
    "Error",
    "Event",
    "Failure",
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
