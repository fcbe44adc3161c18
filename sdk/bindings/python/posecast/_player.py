"""Watching a world over a connection that the program makes itself. docs/player.md explains the player."""

import enum
from collections.abc import Iterable
from ctypes import POINTER, byref, c_double, c_int32, pointer

from posecast import _declarations as c
from posecast._native import bytes_of, text, unsigned
from posecast._scene import Frame
from posecast._subscription import Encoding, Playback, native_encoding, native_interest, native_playback
from posecast._values import Axes, Identity
from posecast._viewer import Viewer


class Action(enum.IntEnum):
    """What a player needs done with its connection."""

    NONE = c.NO_ACTION
    CONNECT = c.CONNECT  # Open a new connection.
    CLOSE = c.CLOSE  # Close the connection, and pass on nothing more from it.


class Player(Viewer):
    """The whole client of a stream, with no thread, socket or clock of its own. No call blocks.

    Pass it the messages that arrive, send those that it gives, and `advance` it for each picture. The connection must
    carry whole messages, reliably and in order, as a binary WebSocket does. With `datagrams`, it may lose, repeat and
    reorder them, and none has more than 1,200 bytes.

    `token` is sent in the first message, so the connection must be private. The other arguments are those of a Stream.
    """

    def __init__(
        self,
        world: str,
        *,
        encoding: Encoding = "poses",
        send_rate: float = 0,
        name: str = "",
        token: str = "",
        datagrams: bool = False,
        axes: Axes = Axes.POSECAST,
        playback: Playback = Playback(),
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
        options = c.PlayerOptions(
            axes=Axes(axes),
            encoding=native_encoding(encoding),
            send_rate=send_rate,
            name=text(name),
            interest=pointer(interest),
            token=text(token),
            playback=pointer(native_playback(playback)),
            delivery=c.DATAGRAMS if datagrams else c.RELIABLE,
        )
        super().__init__("player", "player", text(world), byref(options))

    def poll(self) -> Action:
        """Runs the timers, and says what to do with the connection. Call it on every frame.

        The first call asks to connect. On a channel that the game keeps open by itself, the answer can be ignored.
        """
        return self._fetch("poll", c_int32(), lambda action: Action(action.value))

    def receive(self, message: bytes | bytearray | memoryview) -> None:
        """Takes one whole message from the server. One that cannot be read ends the stream."""
        data = memoryview(message).tobytes()
        self._call("receive", data, len(data))

    def take_message(self) -> bytes | None:
        """Returns the next message to send, if there is one. Call it only while the connection is open."""
        return self._fetch("take_message", c.Bytes(), bytes_of) or None

    def disconnected(self, reason: str = "") -> None:
        """Says that the connection has closed, or could not be opened.

        The player will ask for another and resume, unless no frame has ever arrived.
        """
        self._call("disconnected", text(reason))

    def set_time(self, seconds: float) -> None:
        """Gives the time on a steady clock, such as `time.monotonic()`. Without this, it is the sum of the advances.

        If messages are received between frames, or while nothing is drawn, call it before each poll, receive and
        advance.
        """
        self._call("set_time", c_double(seconds))

    def skip_to_tick(self, tick: int = 0) -> Frame | None:
        """Returns the newest frame, not interpolated, if a frame of `tick` or later has arrived."""
        return self._fetch(
            "skip_to_tick", POINTER(c.Scene)(), lambda scene: self._frame_of(scene) if scene else None, unsigned(tick)
        )
