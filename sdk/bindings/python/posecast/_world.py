"""Opening a world, in this process or on a server."""

import os
from collections.abc import Iterable, Sequence
from ctypes import POINTER, byref, c_double, pointer
from dataclasses import dataclass

from posecast import _declarations as c
from posecast._authority import Authority
from posecast._credentials import Credentials, native_credentials
from posecast._native import native_array, native_texts, slices_of, text, unsigned
from posecast._reports import Report, report_of
from posecast._rigs import Mesh, Pose, Rig, mesh_of, pose_of, rig_of
from posecast._values import Axes, File, Identity, id_of


@dataclass(frozen=True)
class Tier:
    """A level of detail of a world's streams."""

    error: float  # How far a joint may be from where it should be.
    drop_below: float = 0  # Joints whose body part is shorter than this stay at rest.
    every: int = 1  # A character is updated once in this many frames.


def _native_options(
    tick_rate: float,
    history_seconds: float,
    max_moment_ticks: int,
    ground: float | None,
    tiers: Iterable[Tier],
    exposed_parameters: Sequence[str],
    exposed_curves: Sequence[str],
) -> c.WorldOptions:
    levels = native_array(c.Tier, (c.Tier(each.error, each.drop_below, unsigned(each.every, 32)) for each in tiers))
    parameters, curves = native_texts(exposed_parameters), native_texts(exposed_curves)
    return c.WorldOptions(
        tick_rate=tick_rate,
        history_seconds=history_seconds,
        has_history_seconds=True,
        max_moment_ticks=unsigned(max_moment_ticks),
        has_no_ground=ground is None,
        ground=ground or 0,
        tiers=levels,
        tier_count=len(levels),
        exposed_parameters=parameters,
        exposed_parameter_count=len(parameters),
        exposed_curves=curves,
        exposed_curve_count=len(curves),
    )


class World(Authority):
    """A world in this process. `assets` is a folder, a pack, or one graph.

    Hit queries can look `history_seconds` back, and at a moment whose two ticks are `max_moment_ticks` apart, or by
    default far enough for the slowest tier. Ragdolls land on a plane at the height `ground`, unless that is None.
    `tiers` are the streams' levels of detail, from the finest. Subscribers get the values of the exposed parameters and
    curves.
    """

    def __init__(
        self,
        assets: File,
        *,
        tick_rate: float = 30,
        history_seconds: float = 1,
        max_moment_ticks: int = 0,
        ground: float | None = 0,
        tiers: Iterable[Tier] = (),
        exposed_parameters: Sequence[str] = (),
        exposed_curves: Sequence[str] = (),
        axes: Axes = Axes.POSECAST,
    ) -> None:
        options = _native_options(
            tick_rate, history_seconds, max_moment_ticks, ground, tiers, exposed_parameters, exposed_curves
        )
        super().__init__("world", "world", text(os.fspath(assets)), byref(options), Axes(axes))

    def rig(self, character: Identity) -> Rig:
        return self._fetch("rig", POINTER(c.Rig)(), rig_of, id_of(character))

    def mesh(self, character: Identity) -> Mesh:
        """Returns the mesh of the character's rig."""
        return self._fetch("mesh", POINTER(c.Mesh)(), mesh_of, id_of(character))

    def pose(self, character: Identity) -> Pose:
        """Returns the character's pose as of the last tick."""
        return self._fetch("pose", POINTER(c.Pose)(), pose_of, id_of(character))


class RemoteWorld(Authority):
    """A server's world, which need not exist yet. The world goes on running after this object is closed.

    Calls are retried for `retry_seconds` while the server is unavailable. To survive a server's restart, make that
    longer than the restart takes.
    """

    def __init__(
        self,
        address: str,
        name: str,
        *,
        credentials: Credentials = Credentials(),
        axes: Axes = Axes.POSECAST,
        retry_seconds: float = 2,
    ) -> None:
        options = c.ControlOptions(
            axes=Axes(axes), retry_seconds=retry_seconds, credentials=pointer(native_credentials(credentials))
        )
        super().__init__("client", "control", text(address), text(name), byref(options))

    def create(
        self,
        *,
        stepped: bool = False,
        tick_rate: float = 30,
        history_seconds: float = 1,
        max_moment_ticks: int = 0,
        ground: float | None = 0,
        tiers: Iterable[Tier] = (),
        exposed_parameters: Sequence[str] = (),
        exposed_curves: Sequence[str] = (),
    ) -> None:
        """Creates the world, which runs on its own clock unless it is `stepped`. The other arguments are a World's."""
        options = _native_options(
            tick_rate, history_seconds, max_moment_ticks, ground, tiers, exposed_parameters, exposed_curves
        )
        options.stepped = bool(stepped)
        self._call("create_world", byref(options))

    def delete(self) -> None:
        """Deletes the world from its server."""
        self._call("delete_world")

    def set_token(self, token: str) -> None:
        """Sets the access token that later calls send."""
        self._call("set_token", text(token))

    def next_report(self, timeout: float = 0) -> Report | None:
        """Returns the next report of a world that runs on its own clock, or None if none arrives in `timeout`.

        Every tick since the first call of this method is reported, in order.
        """
        for seconds in slices_of(timeout):
            with self._lock:
                report = POINTER(c.Report)()
                self._call("next_report", c_double(seconds), byref(report))
                if report:
                    return report_of(report)
        return None
