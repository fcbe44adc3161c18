// Builds a three.js model from a rig and the mesh that the server has for it.
import * as THREE from "three";
import type { Mesh, MeshPart, Rig } from "../rig.js";
import type { MeshMatch } from "./meshes.js";

/** A model that the package made, and so must free. `bones` are in the order of the rig's joints. */
export interface ServerModel {
  root: THREE.Object3D;
  bones: THREE.Object3D[];
  meshes: MeshMatch[];
  dispose(): void;
}

/** Returns nothing for an image that cannot be decoded, or in a runtime that decodes none, such as Node.js. */
async function decodeTexture(file: Uint8Array, warn: (message: string) => void): Promise<THREE.Texture | undefined> {
  if (typeof createImageBitmap !== "function") return undefined;
  try {
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
    const texture = new THREE.Texture(await createImageBitmap(new Blob([file as Uint8Array<ArrayBuffer>]), options));
    texture.colorSpace = THREE.SRGBColorSpace;
    texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
    texture.flipY = false;
    texture.needsUpdate = true;
    return texture;
  } catch (error) {
    warn(`a texture cannot be decoded: ${String(error)}`);
    return undefined;
  }
}

/** Returns an attribute for each of a part's shapes, with the offset of every vertex. */
function morphAttributes(part: MeshPart, field: "positions" | "normals"): THREE.BufferAttribute[] {
  return part.shapes.map((shape) => {
    const offsets = new Float32Array(part.positions.length);
    shape.vertices.forEach((vertex, i) => offsets.set(shape[field].subarray(3 * i, 3 * i + 3), 3 * vertex));
    return new THREE.BufferAttribute(offsets, 3);
  });
}

function makePart(part: MeshPart, map: THREE.Texture | undefined) {
  const geometry = new THREE.BufferGeometry()
    .setIndex(new THREE.BufferAttribute(part.indices, 1))
    .setAttribute("position", new THREE.BufferAttribute(part.positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(part.normals, 3))
    .setAttribute("uv", new THREE.BufferAttribute(part.textureCoordinates, 2))
    .setAttribute("skinIndex", new THREE.Uint16BufferAttribute(part.bindings, 4))
    .setAttribute("skinWeight", new THREE.BufferAttribute(part.weights, 4));
  if (part.shapes.length > 0) {
    geometry.morphAttributes = {
      position: morphAttributes(part, "positions"),
      normal: morphAttributes(part, "normals"),
    };
    geometry.morphTargetsRelative = true;
  }
  // The server does not say which materials have two sides, and a cape needs both.
  const material = new THREE.MeshStandardMaterial({ map: map ?? null, roughness: 0.8, side: THREE.DoubleSide });
  material.color.fromArray(part.baseColor);
  material.alphaTest = part.alphaCutoff;
  return Object.assign(new THREE.SkinnedMesh(geometry, material), { name: part.name });
}

export async function buildServerModel(rig: Rig, mesh: Mesh, warn: (message: string) => void): Promise<ServerModel> {
  const textures = await Promise.all(mesh.textures.map((file) => decodeTexture(file, warn)));
  // The root is a bone, so that it can move the parts of the mesh that follow no joint.
  const root = new THREE.Bone();
  const bones: THREE.Bone[] = [];
  for (const { name, parent, rest } of rig.joints) {
    const bone = new THREE.Bone();
    bone.name = name;
    bone.position.fromArray(rest, 0);
    bone.quaternion.fromArray(rest, 3);
    bone.scale.fromArray(rest, 7);
    (bones[parent] ?? root).add(bone);
    bones.push(bone);
  }
  const skeleton = new THREE.Skeleton(
    rig.bindings.map(({ joint }) => bones[joint] ?? root),
    rig.bindings.map(({ inverseBind }) => new THREE.Matrix4().fromArray(inverseBind)),
  );
  const parts = mesh.parts.map((part) => makePart(part, textures[part.texture]));
  for (const part of parts) {
    part.bind(skeleton, new THREE.Matrix4());
    root.add(part);
  }

  const dispose = () => {
    for (const { geometry, material } of parts) {
      geometry.dispose();
      material.dispose();
    }
    for (const texture of textures) {
      texture?.dispose();
      (texture?.image as ImageBitmap | undefined)?.close();
    }
  };
  const meshes = mesh.parts.map(({ name, shapes }, index) => ({ mesh: parts[index]!, part: name, shapes }));
  return { root, bones, meshes, dispose };
}
