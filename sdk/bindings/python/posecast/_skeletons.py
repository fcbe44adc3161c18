"""Poses for a skeleton that another program has imported. docs/skeletons.md explains binding."""

from collections.abc import Sequence
from ctypes import POINTER, addressof, byref, c_int32, pointer, sizeof
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from posecast import _declarations as c
from posecast._native import integers_of, native_array, string, text
from posecast._rigs import Floats
from posecast._scene import SeenCharacter

if TYPE_CHECKING:
    from posecast._viewer import Viewer


@dataclass(frozen=True, eq=False)
class BoundSkeleton:
    """An engine's skeleton, fitted to a rig. It serves every character whose rig fits, and lasts across reloads."""

    mismatches: str  # Names the joints of the last three lists, for a log. It is empty if all match.
    rig_joints: list[int]  # For each of the engine's joints, the rig's joint that drives it, or -1.
    unmatched: list[int]  # The engine's joints that the rig lacks. They keep their rest pose.
    misplaced: list[int]  # The engine's joints that rest somewhere else than the rig's of the same name.
    missing: list[int]  # The rig's joints that the engine lacks.
    _viewer: "Viewer" = field(repr=False)
    _id: int = field(repr=False)

    def pose(self, character: SeenCharacter) -> Floats:
        """Returns a local transform for each of the engine's joints, in the form of Pose.local."""
        local = np.empty((len(self.rig_joints), 10), np.float32)
        with self._viewer._lock:
            self._viewer._check_is_current(character)
            address = local.ctypes.data_as(POINTER(c.Transform))
            self._viewer._call("skeleton_pose", self._id, character.id, address, len(local))
        return local

    def unbind(self) -> None:
        """Frees the binding before its stream or player is closed."""
        self._viewer._call("unbind_skeleton", self._id)


def _native_transform(row: ArrayLike) -> c.Transform:
    floats = np.asarray(row, np.float32)
    if floats.shape != (10,):
        raise ValueError(f"a transform is 10 numbers (translation, rotation and scale), not an array of {floats.shape}")
    return c.Transform.from_buffer_copy(floats.tobytes())


def bind(
    viewer: "Viewer",
    character: int,
    joints: Sequence[str],
    parents: Sequence[int],
    rest: ArrayLike,
    root_parent: ArrayLike | None,
) -> BoundSkeleton:
    """Does the work of Viewer.bind_skeleton."""
    rows = np.atleast_2d(np.asarray(rest, np.float32))
    if not len(joints) == len(parents) == len(rows):
        raise ValueError(f"there are {len(joints)} joints, {len(parents)} parents and {len(rows)} rest transforms")
    if any(c_int32(parent).value != parent for parent in parents):
        raise ValueError("a parent must fit 32 bits")
    listed = native_array(
        c.Joint, (c.Joint(text(name), up, _native_transform(row)) for name, up, row in zip(joints, parents, rows))
    )
    skeleton = c.EngineSkeleton(
        joints=c.List(addressof(listed), len(listed), sizeof(c.Joint)),
        root_parent=None if root_parent is None else pointer(_native_transform(root_parent)),
    )

    def copy(given: Any) -> BoundSkeleton:
        native = given.contents
        return BoundSkeleton(
            string(native.mismatches),
            integers_of(native.rig_joints, c_int32),
            integers_of(native.unmatched, c_int32),
            integers_of(native.misplaced, c_int32),
            integers_of(native.missing, c_int32),
            viewer,
            native.id,
        )

    return viewer._fetch("bind_skeleton", POINTER(c.SkeletonBinding)(), copy, character, byref(skeleton))
