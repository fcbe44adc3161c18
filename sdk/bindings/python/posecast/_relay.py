"""Serving a Player through a game's own netcode. docs/player.md explains relays."""

from ctypes import c_uint64

from posecast import _declarations as c
from posecast._native import Handle, bytes_of, text


class Relay:
    """The world's end of one Player's connection, which carries whole messages or datagrams.

    The player is not trusted, and needs no token. The relay lasts until it or its world is closed.
    """

    def __init__(self, world: Handle, subscriber: str, datagrams: bool) -> None:
        self._world = world
        call = "open_datagram_relay" if datagrams else "open_relay"
        self._id: int | None = world._fetch(call, c_uint64(), lambda given: int(given.value), text(subscriber))

    def receive(self, message: bytes | bytearray | memoryview) -> None:
        """Takes one whole message from the player. A bad one ends the stream, and the player is told why."""
        data = memoryview(message).tobytes()
        self._world._call("relay_receive", self._open_id(), data, len(data))

    def take_message(self) -> bytes | None:
        """Returns the next message for the player, if there is one.

        Take messages on every frame, but only as fast as the connection sends them. While they wait here, frames are
        left out.
        """
        return self._world._fetch("relay_take_message", c.Bytes(), bytes_of, self._open_id()) or None

    def close(self) -> None:
        """Unsubscribes the player."""
        with self._world._lock:
            if self._id is not None and self._world._is_open():
                self._world._call("close_relay", self._id)
            self._id = None

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_id(self) -> int:
        if self._id is None:
            raise ValueError("this Relay is closed")
        return self._id
