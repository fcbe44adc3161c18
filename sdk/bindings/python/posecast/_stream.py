"""Watching a server's world over gRPC."""

import os
from collections.abc import Iterable, Iterator
from ctypes import POINTER, byref, c_double, c_uint64, pointer

from posecast import _declarations as c
from posecast._credentials import Credentials, native_credentials
from posecast._native import LONGEST_CALL_SECONDS, Code, Error, slices_of, text, unsigned
from posecast._scene import Frame
from posecast._subscription import Encoding, Playback, native_encoding, native_interest, native_playback
from posecast._values import Axes, File, Identity
from posecast._viewer import Viewer

# Advancing by this much plays out all that a stream has received.
_DRAIN_SECONDS = 60


class Stream(Viewer):
    """A subscription to a world. Iterate over it to get frames as they arrive, or `advance` it to draw smoothly.

    `send_rate` is in frames a second, or 0 for the tick rate. `name` is what the game server calls this subscriber in
    its view rules. `clip_cache` is a folder that keeps downloaded clips between runs. The arguments from `nearest` on
    are those of `set_interest`.
    """

    def __init__(
        self,
        address: str,
        world: str,
        *,
        encoding: Encoding = "poses",
        send_rate: float = 0,
        name: str = "",
        credentials: Credentials = Credentials(),
        axes: Axes = Axes.POSECAST,
        playback: Playback = Playback(),
        clip_cache: File = "",
        nearest: int = 0,
        around: Identity = 0,
        centre: Iterable[float] | None = None,
        radius: float = 0,
        bytes_per_second: float = 0,
        characters: Iterable[Identity] | None = None,
        tier_distances: Iterable[float] = (),
        finest_tier: int = 0,
    ) -> None:
        interest = native_interest(
            nearest, around, centre, radius, bytes_per_second, characters, tier_distances, finest_tier
        )
        options = c.StreamOptions(
            axes=Axes(axes),
            encoding=native_encoding(encoding),
            send_rate=send_rate,
            name=text(name),
            interest=pointer(interest),
            credentials=pointer(native_credentials(credentials)),
            playback=pointer(native_playback(playback)),
            clip_cache=text(os.fspath(clip_cache)),
        )
        super().__init__("client", "stream", text(address), text(world), byref(options))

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
