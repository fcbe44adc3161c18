// Keeps the bounds of skinned meshes around their pose. three.js works a SkinnedMesh's bounds out only once, and so
// culls a character that has since fallen, jumped or stretched out of them.
import { type BufferGeometry, Matrix4, type Object3D, type SkinnedMesh, Sphere, Vector3 } from "three";

const offset = new Vector3();
const base = new Vector3();

/** Returns how far a vertex can be moved by all the morph targets together, at weights of up to 1. */
function furthestMorph({ morphAttributes, morphTargetsRelative, attributes }: BufferGeometry, vertex: number): number {
  if (!morphAttributes.position) return 0;
  if (morphTargetsRelative) base.set(0, 0, 0);
  else base.fromBufferAttribute(attributes.position!, vertex);
  return morphAttributes.position.reduce(
    (sum, each) => sum + offset.fromBufferAttribute(each, vertex).distanceTo(base),
    0,
  );
}

/** Returns, for each bone that moves a vertex of the meshes, the distance to its furthest vertex in its own space. */
export function measureReach(meshes: readonly SkinnedMesh[]): Map<Object3D, number> {
  const reach = new Map<Object3D, number>();
  const vertex = new Vector3();
  for (const { geometry, skeleton, bindMatrix } of meshes) {
    const { position, skinIndex, skinWeight } = geometry.attributes;
    if (!position || !skinIndex || !skinWeight) continue;
    const toBones = skeleton.boneInverses.map((inverse) => new Matrix4().multiplyMatrices(inverse, bindMatrix));
    for (let i = 0; i < position.count; ++i) {
      const morphed = furthestMorph(geometry, i);
      for (let slot = 0; slot < 4; ++slot) {
        const index = skinIndex.getComponent(i, slot);
        const bone = skeleton.bones[index];
        if (!bone || skinWeight.getComponent(i, slot) === 0) continue;
        const toBone = toBones[index]!;
        const distance =
          vertex.fromBufferAttribute(position, i).applyMatrix4(toBone).length() +
          (morphed && morphed * toBone.getMaxScaleOnAxis());
        reach.set(bone, Math.max(reach.get(bone) ?? 0, distance));
      }
    }
  }
  return reach;
}

const sphere = new Sphere();

/**
 * Gives each mesh a bounding sphere that holds every bone's reach. A skinned vertex is an average of points within those
 * reaches, so the sphere holds it too. The world matrices must be up to date.
 */
export function fitBounds(meshes: readonly SkinnedMesh[], bones: readonly Object3D[], reach: readonly number[]): void {
  if (bones.length === 0) return;
  const { center } = sphere;
  let x = 0;
  let y = 0;
  let z = 0;
  for (let i = 0; i < bones.length; ++i) {
    const { elements } = bones[i]!.matrixWorld;
    x += elements[12];
    y += elements[13];
    z += elements[14];
  }
  center.set(x / bones.length, y / bones.length, z / bones.length);

  let radius = 0;
  for (let i = 0; i < bones.length; ++i) {
    const m = bones[i]!.matrixWorld.elements;
    const distance = Math.sqrt((m[12] - center.x) ** 2 + (m[13] - center.y) ** 2 + (m[14] - center.z) ** 2);
    const squaredScale = Math.max(
      m[0] * m[0] + m[1] * m[1] + m[2] * m[2],
      m[4] * m[4] + m[5] * m[5] + m[6] * m[6],
      m[8] * m[8] + m[9] * m[9] + m[10] * m[10],
    );
    radius = Math.max(radius, distance + reach[i]! * Math.sqrt(squaredScale));
  }
  sphere.radius = radius;

  for (let i = 0; i < meshes.length; ++i) {
    const mesh = meshes[i]!;
    (mesh.boundingSphere ??= new Sphere()).copy(sphere).applyMatrix4(mesh.bindMatrixInverse);
    // A box that someone has asked for is of an earlier pose. three.js makes a new one when it is next needed.
    (mesh as { boundingBox: unknown }).boundingBox = null;
  }
}
