"""The calls that a Stream and a Player share."""

from collections.abc import Iterable, Sequence
from ctypes import POINTER, byref, c_double, c_uint64
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from posecast import _declarations as c
from posecast._commands import Commands
from posecast._native import Handle, native_array, native_seconds, text
from posecast._scene import Frame, SeenCharacter, frame_of
from posecast._skeletons import BoundSkeleton, bind
from posecast._subscription import native_interest
from posecast._values import Identity, id_of


@dataclass(frozen=True)
class Statistics:
    """Counts of what has been received since subscribing, and the state of playback."""

    frames: int
    bytes: int  # The total size of the frames.
    clip_bytes: int  # The total size of the clips that were downloaded.
    events: int
    dropped_frames: int  # The frames that the server left out because this client was behind, or over its budget.
    reconnections: int
    delay_seconds: float  # The delay that playback aims for, on top of the network's.
    jitter_seconds: float  # How much the arrival times of recent frames have varied.
    buffered_seconds: float  # The time from what is shown to the newest frame.
    is_connected: bool


@dataclass(frozen=True)
class PredictionStatus:
    """How the prediction of one character is going."""

    is_active: bool  # Whether the character is being shown ahead.
    tick: int  # The last whole tick that has been shown.
    hash: int  # The hash of the predicted state at that tick.
    corrections: int  # How many frames have disagreed with the prediction.
    lead_seconds: float  # How far the character is shown ahead of the newest frame.


class Viewer(Handle):
    """Plays a world's stream, whatever carries it."""

    _frames = 0  # The number of frames that have been taken.

    def advance(self, seconds: float) -> Frame:
        """Advances playback by `seconds`, the time since the last call, and returns the interpolated frame to draw.

        It never blocks. Call `check` to learn if the stream has ended.
        """
        return self._fetch("advance", POINTER(c.Scene)(), self._frame_of, c_double(seconds))

    def check(self) -> None:
        """If the stream has ended permanently, raises the reason."""
        self._call("status")

    def statistics(self) -> Statistics:
        return self._fetch("statistics", POINTER(c.Statistics)(), _statistics_of)

    def set_interest(
        self,
        *,
        nearest: int = 0,
        around: Identity = 0,
        centre: Iterable[float] | None = None,
        radius: float = 0,
        bytes_per_second: float = 0,
        characters: Iterable[Identity] | None = None,
        tier_distances: Iterable[float] = (),
        finest_tier: int = 0,
    ) -> None:
        """Changes which characters are seen. Any argument that is left out is reset, and by default everyone is seen.

        `radius` limits the view to those within that distance of a point, and `nearest` to that many of the closest.
        The point is the character `around` while that exists, and otherwise `centre`. `characters` are seen wherever
        they are, and without a radius nobody else is.

        Past each of the rising `tier_distances`, characters are in the next tier, and none is in a finer tier than
        `finest_tier`. `bytes_per_second` is a bandwidth budget, or 0 for none.
        """
        interest = native_interest(
            nearest, around, centre, radius, bytes_per_second, characters, tier_distances, finest_tier
        )
        self._call("set_interest", byref(interest))

    def set_token(self, token: str) -> None:
        """Renews the stream's access token. The stream ends if its token expires, or if the server refuses this one."""
        self._call("set_token", text(token))

    def reconnect(self) -> None:
        """Drops the connection and resumes on a new one, as when the device has changed networks."""
        self._call("reconnect")

    def bind_skeleton(
        self,
        character: Identity,
        joints: Sequence[str],
        parents: Sequence[int],
        rest: ArrayLike,
        *,
        root_parent: ArrayLike | None = None,
    ) -> BoundSkeleton:
        """Fits a skeleton, as an engine's importer made it, to the rig of a character in the scene.

        `joints` are the names in any order, `parents` are indices or -1, and `rest` has the form of Pose.local.
        `root_parent` is one more such row: the transform, relative to the character, of what the root joints hang from.
        """
        return bind(self, id_of(character), joints, parents, rest, root_parent)

    def predict(self, *, smoothing_seconds: float = 0.2, extra_latency_seconds: float = 0) -> None:
        """Starts to show each character that this subscriber owns ahead of the server, so that it responds at once.

        `smoothing_seconds` is how long a correction takes to fade from view. `extra_latency_seconds` is how much longer
        an input takes to reach the world than the stream's messages do.
        """
        options = c.PredictionOptions(
            smoothing_seconds=native_seconds(smoothing_seconds),
            extra_latency_seconds=native_seconds(extra_latency_seconds),
        )
        self._call("predict", byref(options))

    def predict_input(self, character: Identity, commands: Commands) -> int:
        """Runs the commands at once, and returns the tick that they are for.

        The game server must pass the same commands and that tick to `Character.send_input`. Until the round trip to the
        server has been measured, the tick is 0, which stands for the next.
        """
        native = native_array(c.Command, (each.native(id_of(character)) for each in commands._commands))
        return self._fetch("predict_input", c_uint64(), lambda tick: int(tick.value), native, len(native))

    def prediction_status(self, character: Identity) -> PredictionStatus:
        """Raises Error unless this subscriber owns the character, or if the character cannot be predicted."""
        return self._fetch("predict_status", POINTER(c.PredictionStatus)(), _prediction_status_of, id_of(character))

    def _frame_of(self, scene: Any) -> Frame:
        """Copies the C library's scene into a Frame, after which the characters of earlier frames are stale."""
        self._frames += 1
        return frame_of(scene, self, self._frames)

    def _check_is_current(self, character: SeenCharacter) -> None:
        """Raises ValueError unless the character is of the latest frame, which is all that the C library keeps."""
        if character._viewer is not self:
            raise ValueError("this character is of another stream")
        if character._frame != self._frames:
            raise ValueError("this character is of an earlier frame")


def _statistics_of(pointer: Any) -> Statistics:
    native = pointer.contents
    return Statistics(
        native.frames,
        native.bytes,
        native.clip_bytes,
        native.events,
        native.dropped_frames,
        native.reconnections,
        native.delay_seconds,
        native.jitter_seconds,
        native.buffered_seconds,
        bool(native.is_connected),
    )


def _prediction_status_of(pointer: Any) -> PredictionStatus:
    native = pointer.contents
    return PredictionStatus(bool(native.is_active), native.tick, native.hash, native.corrections, native.lead_seconds)
