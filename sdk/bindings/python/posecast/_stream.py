"""Watching a server's world."""

from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, byref, c_double, c_uint64, pointer
from dataclasses import dataclass, field
from typing import Any, Literal

from posecast import _declarations as c
from posecast import _values as values
from posecast._native import (
    LONGEST_CALL_SECONDS,
    Code,
    Error,
    Handle,
    Result,
    items_of,
    numbers,
    slices_of,
    string,
    text,
    unsigned,
)
from posecast._values import Axes, Credentials, Event, Moment, Placement, Pose, Rig

_ENCODINGS = {"poses": c.POSES, "plain": c.PLAIN, "recipes": c.RECIPES}
# Advancing by this much plays out all that a stream has received.
_DRAIN_SECONDS = 60


@dataclass(frozen=True)
class SeenCharacter:
    """A character as it is to be drawn. Call `pose` and `rig` before taking the stream's next frame."""

    id: int
    game_id: int
    placement: Placement
    state: str  # The state of its first machine, or empty if it has none.
    clip: str  # The clip to show, if the rig has no joints. Otherwise it is empty.
    clip_time: float
    _stream: "Stream" = field(repr=False, compare=False)
    # The stream's frame count when this object was made, which shows whether it has gone stale.
    _frame: int = field(repr=False, compare=False)

    def pose(self) -> Pose:
        return self._fetch_current("pose", c.Pose, values.pose_of)

    def rig(self) -> Rig:
        return self._fetch_current("rig", c.Rig, values.rig_of)

    def _fetch_current(self, name: str, kind: Any, copy: Callable[[Any], Result]) -> Result:
        """Fetches this character's pose or rig from the C library, which keeps only the stream's latest frame."""
        with self._stream._lock:
            if self._frame != self._stream._frames:
                raise ValueError("this character is of an earlier frame")
            return self._stream._fetch(name, POINTER(kind)(), copy, c_uint64(self.id))


@dataclass(frozen=True)
class Frame:
    """All that the subscriber sees at one moment."""

    moment: Moment
    characters: dict[int, SeenCharacter]
    # The remaining fields say what has happened since the frame before.
    events: list[Event]
    entered: list[int]  # The ids of the characters that came into view.
    left: list[int]  # The ids of the characters that went out of view.
    is_new_world: bool  # The world was replaced by another of the same name, so ticks and ids start again.
    has_missed_events: bool  # The stream fell so far behind that the server no longer had some events.

    @property
    def tick(self) -> int:
        """The last tick that the frame has fully reached."""
        return self.moment.to_tick if self.moment.fraction >= 1 else self.moment.from_tick


def _interest(
    nearest: int, around: int, centre: Iterable[float] | None, radius: float, bytes_per_second: float
) -> c.Interest:
    """Validates the arguments, and returns them as the C library's interest struct."""
    return c.Interest(
        nearest=unsigned(nearest, 32),
        around=unsigned(around),
        has_centre=centre is not None,
        centre=numbers((0, 0, 0) if centre is None else centre, 3),
        radius=radius,
        bytes_per_second=bytes_per_second,
    )


class Stream(Handle):
    """A subscription to a world. Iterate over it to get frames as they arrive, or `advance` it to draw smoothly.

    By default it sees every character. `radius` limits it to those within that distance of a point, and `nearest` to
    that many of the closest. The point is the character whose id is `around` while that exists, and otherwise `centre`.

    `bytes_per_second` is a bandwidth budget, or 0 for none. `send_rate` is in frames a second, or 0 for the tick rate.
    `name` is what the game server calls this subscriber in its view rules.
    """

    def __init__(
        self,
        address: str,
        world: str,
        *,
        encoding: Literal["poses", "plain", "recipes"] = "poses",
        send_rate: float = 0,
        name: str = "",
        credentials: Credentials = Credentials(),
        axes: Axes = Axes.POSECAST,
        nearest: int = 0,
        around: int = 0,
        centre: Iterable[float] | None = None,
        radius: float = 0,
        bytes_per_second: float = 0,
    ) -> None:
        if encoding not in _ENCODINGS:
            raise ValueError(f"the encoding must be one of {tuple(_ENCODINGS)}")
        options = c.StreamOptions(
            axes=Axes(axes),
            encoding=_ENCODINGS[encoding],
            send_rate=send_rate,
            name=text(name),
            credentials=pointer(values.native_credentials(credentials)),
            interest=pointer(_interest(nearest, around, centre, radius, bytes_per_second)),
        )
        super().__init__("client", "stream", text(address), text(world), byref(options))
        self._frames = 0

    def advance(self, seconds: float) -> Frame:
        """Advances playback by `seconds`, the time since the last call, and returns the interpolated frame to draw.

        It never blocks. Call `check` to learn if the stream has ended.
        """
        return self._fetch("advance", POINTER(c.Scene)(), self._frame_of, c_double(seconds))

    def check(self) -> None:
        """If the stream has ended permanently, raises the reason."""
        self._call("status")

    def wait(self, tick: int = 0, timeout: float = 30) -> Frame:
        """Waits up to `timeout` seconds for a frame of `tick` or later, and returns the newest, not interpolated."""
        for seconds in slices_of(timeout):
            try:
                return self._fetch(
                    "wait", POINTER(c.Scene)(), self._frame_of, c_uint64(unsigned(tick)), c_double(seconds)
                )
            except Error as error:
                if error.code != Code.DEADLINE_EXCEEDED:
                    raise
        raise Error(Code.DEADLINE_EXCEEDED, f"no frame of tick {tick} came in {timeout} s")

    def __iter__(self) -> Iterator[Frame]:
        """Yields each newest frame, and raises the reason when the stream ends.

        A slow reader skips frames, and gets their events with its next one.
        """
        frame = self.wait()
        while True:
            yield frame
            try:
                frame = self._next_after(frame.tick)
            except Error:
                # The windows that were open end with the stream.
                last = self.advance(_DRAIN_SECONDS)
                if last.events:
                    yield last
                raise

    def set_interest(
        self,
        *,
        nearest: int = 0,
        around: int = 0,
        centre: Iterable[float] | None = None,
        radius: float = 0,
        bytes_per_second: float = 0,
    ) -> None:
        """Changes which characters the stream sees. The arguments are the constructor's; any left out are reset."""
        self._call("set_interest", byref(_interest(nearest, around, centre, radius, bytes_per_second)))

    def set_token(self, token: str) -> None:
        """Renews the stream's access token. The stream ends if its token expires, or if the server refuses this one."""
        self._call("set_token", text(token))

    def _next_after(self, tick: int) -> Frame:
        """Waits, with no timeout, for a frame that is later than `tick` or is from a new world."""
        while True:
            try:
                return self.wait(tick + 1, LONGEST_CALL_SECONDS)
            except Error as error:
                if error.code != Code.DEADLINE_EXCEEDED:
                    raise
            # The world may have been replaced, in which case its ticks have started again.
            frame = self.wait()
            if frame.is_new_world or frame.tick != tick:
                return frame

    def _frame_of(self, scene: Any) -> Frame:
        """Copies the C library's scene into a Frame. Earlier frames' characters can no longer give a pose or a rig."""
        self._frames += 1
        native = scene.contents
        characters = {
            each.id: SeenCharacter(
                each.id,
                each.game_id,
                values.placement_of(each.placement),
                string(each.state),
                string(each.clip),
                each.clip_time,
                self,
                self._frames,
            )
            for each in items_of(native.characters, c.Character)
        }
        return Frame(
            Moment(native.moment.from_tick, native.moment.to_tick, native.moment.fraction),
            characters,
            values.events_of(native.events),
            [each.value for each in items_of(native.entered, c_uint64)],
            [each.value for each in items_of(native.left, c_uint64)],
            bool(native.is_new_world),
            bool(native.has_missed_events),
        )
