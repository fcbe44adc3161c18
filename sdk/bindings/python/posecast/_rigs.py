"""Rigs, poses and meshes as NumPy arrays, and their conversion from C."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from posecast import _declarations as c
from posecast._native import bytes_of, items_of, string, strings_of
from posecast._values import Vector, named_numbers_of

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Socket:
    """A named attachment point, at a fixed offset from a joint."""

    joint: int
    offset: Floats  # The offset has the form of one row of Pose.local.


@dataclass(frozen=True, eq=False)
class Hitbox:
    """A shape that hits are tested against: a box with rounded edges, in a joint's space."""

    group: str
    joint: int
    offset: Floats  # The offset has the form of one row of Pose.local.
    half_extents: Vector
    radius: float


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's skeleton, and all that is attached to its joints."""

    id: int
    joints: list[str]
    parents: list[int]  # A root's parent is -1.
    rest: Floats  # The rest pose has the form of Pose.local.
    sockets: dict[str, Socket]
    hitboxes: dict[str, Hitbox]
    # A binding ties vertices of the mesh to a joint. Its skinning matrix is the joint's matrix times its inverse bind.
    binding_joints: list[int]  # A binding that follows no joint has -1.
    inverse_binds: Floats  # (bindings, 4, 4)
    name: str  # Its path under the server's assets, without its suffix, such as "heroes/knight".
    morphs: dict[str, float]  # Each morph target, with the weight that it has at rest.
    parts: list[str]  # The names of the mesh's parts, which a character can show or hide.


@dataclass(frozen=True, eq=False)
class Pose:
    """A character's pose. Matrices multiply column vectors, so a joint is at `joint_matrices[joint, :3, 3]`."""

    local: Floats  # (joints, 10): translation, rotation and scale, relative to the parent.
    joint_matrices: Floats  # (joints, 4, 4), in character space.
    skinning_matrices: Floats  # (bindings, 4, 4), one for each joint that the mesh is skinned to.


@dataclass(frozen=True, eq=False)
class MorphShape:
    """How a morph target changes some vertices of a mesh part, before they are skinned."""

    morph: int  # An index of the rig's morph targets.
    vertices: Indices
    positions: Floats  # (vertices, 3): what is added to each one's position.
    normals: Floats  # (vertices, 3)
    # An in-between shape counts in full at the weight `peak`, and not at all at `start` or `end`.
    start: float
    peak: float
    end: float | None

    def influence_at(self, weight: float) -> float:
        """Returns the factor for `positions` and `normals`. For most shapes it is the morph target's weight."""
        if self.end is not None and weight > self.peak:
            return max((self.end - weight) / (self.end - self.peak), 0)
        return 0 if self.start != 0 and weight < self.start else (weight - self.start) / (self.peak - self.start)


@dataclass(frozen=True, eq=False)
class MeshPart:
    """The triangles of a mesh that have one material."""

    positions: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    bindings: Indices  # (vertices, 4): indices of a pose's skinning matrices.
    weights: Floats  # (vertices, 4)
    texture_coordinates: Floats  # (vertices, 2)
    triangles: Indices  # (triangles, 3): indices of vertices, counter-clockwise as seen from the front.
    base_color: Vector  # Red, green, blue and alpha. The colour is linear, and not sRGB.
    texture: int | None  # The index of the mesh's texture that multiplies the base colour, if there is one.
    name: str  # One of the rig's `parts`. Several materials may belong to one.
    shapes: list[MorphShape]
    alpha_cutoff: float  # A pixel whose alpha is below this is not drawn.


@dataclass(frozen=True, eq=False)
class Mesh:
    """A rig's skinned mesh, in its bind pose."""

    parts: list[MeshPart]
    textures: list[bytes]  # Each is a PNG, JPEG or WebP file, in sRGB.


def _array_at(address: Any, kind: Any, *shape: int) -> NDArray[Any]:
    """Copies the C array at `address` into a NumPy array whose items are of the type `kind`."""
    array: NDArray[Any] = np.empty(shape, kind)
    if array.size > 0:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def _row_of(transform: Any) -> Floats:
    return np.array([*transform.translation, *transform.rotation, *transform.scale], np.float32)


def rig_of(pointer: Any) -> Rig:
    """Copies the posecast_rig at `pointer`."""
    native = pointer.contents
    joints = list(items_of(native.joints, c.Joint))
    bindings = list(items_of(native.bindings, c.SkinBinding))
    return Rig(
        native.id,
        [string(each.name) for each in joints],
        [each.parent for each in joints],
        np.array([_row_of(each.rest) for each in joints], np.float32).reshape(-1, 10),
        {string(each.name): Socket(each.joint, _row_of(each.offset)) for each in items_of(native.sockets, c.Socket)},
        {
            string(each.name): Hitbox(
                string(each.group), each.joint, _row_of(each.offset), tuple(each.half_extents), each.radius
            )
            for each in items_of(native.hitboxes, c.Hitbox)
        },
        [each.joint for each in bindings],
        np.array([each.inverse_bind[:] for each in bindings], np.float32).reshape(-1, 4, 4).transpose(0, 2, 1),
        string(native.name),
        named_numbers_of(native.morphs),
        strings_of(native.parts),
    )


def pose_of(pointer: Any) -> Pose:
    """Copies the posecast_pose at `pointer`, and transposes its column-major matrices."""
    native = pointer.contents
    return Pose(
        _array_at(native.local, np.float32, native.joint_count, 10),
        _array_at(native.joint_matrices, np.float32, native.joint_count, 4, 4).transpose(0, 2, 1),
        _array_at(native.skinning_matrices, np.float32, native.binding_count, 4, 4).transpose(0, 2, 1),
    )


def _shape_of(native: Any) -> MorphShape:
    offsets = _array_at(native.offsets, c.MorphOffset, native.offset_count)
    return MorphShape(
        native.morph,
        offsets["vertex"].copy(),
        offsets["position"].copy(),
        offsets["normal"].copy(),
        native.start,
        native.peak,
        native.end if native.has_end else None,
    )


def _part_of(native: Any) -> MeshPart:
    vertices = _array_at(native.vertices, c.Vertex, native.vertex_count)
    return MeshPart(
        vertices["position"].copy(),
        vertices["normal"].copy(),
        vertices["bindings"].copy(),
        vertices["weights"].copy(),
        vertices["texture_coordinates"].copy(),
        _array_at(native.indices, np.uint32, native.index_count // 3, 3),
        tuple(native.base_color),
        native.texture if native.texture >= 0 else None,
        string(native.name),
        [_shape_of(each) for each in items_of(native.shapes, c.MorphShape)],
        native.alpha_cutoff,
    )


def mesh_of(pointer: Any) -> Mesh:
    """Copies the posecast_mesh at `pointer`."""
    native = pointer.contents
    return Mesh(
        [_part_of(each) for each in items_of(native.parts, c.MeshPart)],
        [bytes_of(each) for each in items_of(native.textures, c.Bytes)],
    )
