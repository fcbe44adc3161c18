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
  /** The names of the morph targets. */
  readonly morphs: readonly string[];
  /** The names of the mesh's parts, which a character can show or hide. */
  readonly parts: readonly string[];
}

/** How a morph target changes some vertices of a mesh part, before they are skinned. */
export interface MorphShape {
  /** An index of the rig's morph targets. */
  readonly morph: number;
  readonly vertices: Uint32Array;
  /** Each of `vertices` has three, which are added to its position. */
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  /** Returns the factor for `positions` and `normals`. For all but in-between shapes it is the weight itself. */
  influenceAt(weight: number): number;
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
  /** One of the rig's `parts`. Several materials may belong to one. */
  readonly name: string;
  readonly shapes: readonly MorphShape[];
  /** A pixel whose alpha is below this is not drawn. */
  readonly alphaCutoff: number;
}

/** A rig's skinned mesh, in its bind pose. */
export interface Mesh {
  readonly parts: readonly MeshPart[];
  /** Each is a PNG, JPEG or WebP file, in sRGB. */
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
    morphs: library.list(rig + abi.Rig.morphs, (at) => library.text(at + abi.NamedNumber.name)),
    parts: library.list(rig + abi.Rig.parts, (at) => library.text(at)),
  };
}

/** Returns a function that copies the bits of one field from each of `count` structs, of `size` bytes, at `first`. */
function gatherer(library: Library, first: number, count: number, size: number) {
  return (offset: number, length: number) =>
    new Int32Array(count * length).map((_, index) =>
      library.int(first + Math.floor(index / length) * size + offset + 4 * (index % length)),
    ).buffer;
}

function readMorphShape(library: Library, shape: number): MorphShape {
  const count = library.int(shape + abi.MorphShape.offset_count);
  const gather = gatherer(library, library.int(shape + abi.MorphShape.offsets), count, abi.MorphOffset.sizeof);
  const start = library.view(shape + abi.MorphShape.start, 1)[0]!;
  const peak = library.view(shape + abi.MorphShape.peak, 1)[0]!;
  const end = library.view(shape + abi.MorphShape.end, 1)[0]!;
  const hasEnd = library.int(shape + abi.MorphShape.has_end) !== 0;
  return {
    morph: library.int(shape + abi.MorphShape.morph),
    vertices: new Uint32Array(gather(abi.MorphOffset.vertex, 1)),
    positions: new Float32Array(gather(abi.MorphOffset.position, 3)),
    normals: new Float32Array(gather(abi.MorphOffset.normal, 3)),
    influenceAt(weight) {
      if (hasEnd && weight > peak) return Math.max((end - weight) / (end - peak), 0);
      return start !== 0 && weight < start ? 0 : (weight - start) / (peak - start);
    },
  };
}

function readMeshPart(library: Library, part: number): MeshPart {
  const count = library.int(part + abi.MeshPart.vertex_count);
  const gather = gatherer(library, library.int(part + abi.MeshPart.vertices), count, abi.Vertex.sizeof);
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
    name: library.text(part + abi.MeshPart.name),
    shapes: library.list(part + abi.MeshPart.shapes, (at) => readMorphShape(library, at)),
    alphaCutoff: library.view(part + abi.MeshPart.alpha_cutoff, 1)[0]!,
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
