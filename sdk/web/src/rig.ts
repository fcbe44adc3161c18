// A character's rig and its mesh, as copies that stay good.
import * as abi from "./abi.js";
import type { Library } from "./library.js";

/** A transform is 10 numbers: a translation's x, y and z, a rotation's x, y, z and w, and a scale's x, y and z. */
export const TRANSFORM_LENGTH = abi.Transform.sizeof / 4;

export interface Joint {
  readonly name: string;
  /** The index of the joint's parent, or -1 for a root. */
  readonly parent: number;
  /** The transform that the joint has at rest, relative to its parent. */
  readonly rest: ArrayLike<number>;
}

/** A named attachment point. `offset` is its transform relative to its joint. */
export interface Socket {
  readonly name: string;
  readonly joint: number;
  readonly offset: Float32Array;
}

/** A box whose edges are rounded by `radius`. `offset` is its transform relative to its joint. */
export interface Hitbox extends Socket {
  readonly group: string;
  readonly halfExtents: Float64Array;
  readonly radius: number;
}

/** Ties vertices to a joint. Its skinning matrix is the joint's matrix times `inverseBind`. */
export interface SkinBinding {
  /** It is -1 for a part of the mesh that follows no joint. */
  readonly joint: number;
  readonly inverseBind: Float32Array;
}

/** A skeleton, and all that is attached to its joints. Characters of the same rig share one of these objects. */
export interface Rig {
  /** A hash of the rig, which changes when a reload changes the rig. */
  readonly id: bigint;
  /** The rig's path under the server's assets, without its suffix, such as "heroes/knight". */
  readonly name: string;
  /** A joint's parent comes before it. */
  readonly joints: readonly Joint[];
  readonly sockets: readonly Socket[];
  readonly hitboxes: readonly Hitbox[];
  readonly bindings: readonly SkinBinding[];
}

/** The triangles of a mesh that have one material. */
export interface MeshPart {
  /** Each vertex has three. */
  readonly positions: Float32Array;
  /** Each vertex has three. */
  readonly normals: Float32Array;
  /** Each vertex has two. */
  readonly textureCoordinates: Float32Array;
  /** Each vertex has four, which index the rig's bindings, and so a character's skinning matrices. */
  readonly bindings: Uint32Array;
  /** Each vertex has four. */
  readonly weights: Float32Array;
  /** Each triangle has three, counter-clockwise as seen from its front. */
  readonly indices: Uint32Array;
  /** Linear red, green, blue and alpha. */
  readonly baseColor: Float32Array;
  /** The index of the texture that multiplies the base colour, or -1. */
  readonly texture: number;
}

/** A rig's skinned mesh, in its bind pose. */
export interface Mesh {
  readonly parts: readonly MeshPart[];
  /** Each is a PNG or JPEG file, in sRGB. */
  readonly textures: readonly Uint8Array[];
}

/** @internal Copies the posecast_rig at `rig`. */
export function readRig(library: Library, rig: number): Rig {
  const transform = (at: number) => library.view(at, TRANSFORM_LENGTH).slice();
  return {
    id: library.bigint(rig + abi.Rig.id),
    name: library.text(rig + abi.Rig.name),
    joints: library.list(rig + abi.Rig.joints, (at) => ({
      name: library.text(at + abi.Joint.name),
      parent: library.int(at + abi.Joint.parent),
      rest: transform(at + abi.Joint.rest),
    })),
    sockets: library.list(rig + abi.Rig.sockets, (at) => ({
      name: library.text(at + abi.Socket.name),
      joint: library.int(at + abi.Socket.joint),
      offset: transform(at + abi.Socket.offset),
    })),
    hitboxes: library.list(rig + abi.Rig.hitboxes, (at) => ({
      name: library.text(at + abi.Hitbox.name),
      group: library.text(at + abi.Hitbox.group),
      joint: library.int(at + abi.Hitbox.joint),
      offset: transform(at + abi.Hitbox.offset),
      halfExtents: new Float64Array(library.bytes.buffer, at + abi.Hitbox.half_extents, 3).slice(),
      radius: library.double(at + abi.Hitbox.radius),
    })),
    bindings: library.list(rig + abi.Rig.bindings, (at) => ({
      joint: library.int(at + abi.SkinBinding.joint),
      inverseBind: library.view(at + abi.SkinBinding.inverse_bind, 16).slice(),
    })),
  };
}

function readMeshPart(library: Library, part: number): MeshPart {
  const vertices = library.int(part + abi.MeshPart.vertices);
  const count = library.int(part + abi.MeshPart.vertex_count);
  // Copies the bits of one field of every vertex.
  const gather = (offset: number, length: number) =>
    new Int32Array(count * length).map((_, index) =>
      library.int(vertices + Math.floor(index / length) * abi.Vertex.sizeof + offset + 4 * (index % length)),
    ).buffer;
  const indices = library.int(part + abi.MeshPart.indices);
  return {
    positions: new Float32Array(gather(abi.Vertex.position, 3)),
    normals: new Float32Array(gather(abi.Vertex.normal, 3)),
    textureCoordinates: new Float32Array(gather(abi.Vertex.texture_coordinates, 2)),
    bindings: new Uint32Array(gather(abi.Vertex.bindings, 4)),
    weights: new Float32Array(gather(abi.Vertex.weights, 4)),
    indices: new Uint32Array(library.bytes.buffer, indices, library.int(part + abi.MeshPart.index_count)).slice(),
    baseColor: library.view(part + abi.MeshPart.base_color, 4).slice(),
    texture: library.int(part + abi.MeshPart.texture),
  };
}

/** @internal Copies the posecast_mesh at `mesh`. */
export function readMesh(library: Library, mesh: number): Mesh {
  return {
    parts: library.list(mesh + abi.Mesh.parts, (at) => readMeshPart(library, at)),
    textures: library.list(mesh + abi.Mesh.textures, (at) => {
      const start = library.int(at + abi.Bytes.data);
      return library.bytes.slice(start, start + library.int(at + abi.Bytes.size));
    }),
  };
}
