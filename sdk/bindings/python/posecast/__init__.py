"""Drive Posecast's characters, in this process or on a server, and read their poses and events."""

import pkgutil

from posecast._authority import Authority, Correction, StateHash
from posecast._character import Character
from posecast._commands import Commands, Target
from posecast._credentials import Credentials
from posecast._events import Event, Phase, Window
from posecast._graphs import Graph
from posecast._hits import Hit, HitExplanation, Locate, Location, Overlap, Ray
from posecast._native import Code, Error
from posecast._obstacles import Obstacle
from posecast._player import Action, Player
from posecast._relay import Relay
from posecast._reports import Failure, Movement, Report, StateChange
from posecast._rigs import Hitbox, Mesh, MeshPart, MorphShape, Pose, Rig, Socket
from posecast._scene import Facts, Frame, SeenCharacter
from posecast._skeletons import BoundSkeleton
from posecast._state import Machine, OpenWindow, State
from posecast._stream import Stream
from posecast._subscription import Interest, Playback
from posecast._values import Axes, Moment, Placement
from posecast._viewer import PredictionStatus, Statistics, Viewer
from posecast._world import RemoteWorld, Tier, World

# Stubs that protoc generates from proto/ are the package posecast.v1, and may lie in another folder on the path.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Action",
    "Authority",
    "Axes",
    "BoundSkeleton",
    "Character",
    "Code",
    "Commands",
    "Correction",
    "Credentials",
    "Error",
    "Event",
    "Facts",
    "Failure",
    "Frame",
    "Graph",
    "Hit",
    "HitExplanation",
    "Hitbox",
    "Interest",
    "Locate",
    "Location",
    "Machine",
    "Mesh",
    "MeshPart",
    "Moment",
    "MorphShape",
    "Movement",
    "Obstacle",
    "OpenWindow",
    "Overlap",
    "Phase",
    "Placement",
    "Playback",
    "Player",
    "Pose",
    "PredictionStatus",
    "Ray",
    "Relay",
    "RemoteWorld",
    "Report",
    "Rig",
    "SeenCharacter",
    "Socket",
    "State",
    "StateChange",
    "StateHash",
    "Statistics",
    "Stream",
    "Target",
    "Tier",
    "Viewer",
    "Window",
    "World",
]
