// A model that has been fitted to a rig. Each character of that rig is shown as a copy of it.
import type { Bone, Object3D, SkinnedMesh } from "three";
import type { Character } from "../character.js";
import { PosecastError } from "../error.js";
import type { Player } from "../player.js";
import type { Joint, Rig } from "../rig.js";
import { measureReach } from "./bounds.js";
import { matchMeshes, type MeshMatch } from "./meshes.js";
import type { ServerModel } from "./server_model.js";

export interface Template {
  readonly root: Object3D;
  /** The nodes that a pose moves. */
  readonly nodes: readonly Object3D[];
  /** How far each bone's vertices are from it. */
  readonly reach: ReadonlyMap<Object3D, number>;
  readonly meshes: readonly MeshMatch[];
  /** Returns a local transform for each of `nodes`. */
  pose(character: Character): Float32Array;
  dispose(): void;
}

/** Returns `root` and all that is below it, with parents first. */
export function listNodes(root: Object3D): Object3D[] {
  const nodes: Object3D[] = [];
  root.traverse((node) => nodes.push(node));
  return nodes;
}

export const isSkinnedMesh = (node: Object3D): node is SkinnedMesh => (node as SkinnedMesh).isSkinnedMesh === true;
const isBone = (node: Object3D) => (node as Bone).isBone === true;

/** Returns the name that a node has in its file. GLTFLoader drops punctuation from `name`, and numbers namesakes. */
export function nameInFile(node: Object3D): string {
  const name: unknown = node.userData.name;
  return typeof name === "string" ? name : node.name;
}

/**
 * Returns the nodes that make up the model's skeleton: its bones, the other nodes that the rig moves, such as an
 * armature or a rigid prop, and all that those hang from. The root is among them, so a rig's scale reaches every mesh.
 */
function findSkeleton(root: Object3D, rig: Rig): Object3D[] {
  const all = listNodes(root);
  // A mesh often has the name of a bone, so the bones have first claim on the rig's names.
  const unclaimed = rig.joints.map(({ name }) => name);
  for (const bone of all.filter(isBone)) {
    const index = unclaimed.indexOf(nameInFile(bone));
    if (index >= 0) unclaimed.splice(index, 1);
  }
  const wanted = new Set([root]);
  for (const node of all) {
    if (!isBone(node) && !unclaimed.includes(nameInFile(node))) continue;
    for (let above = node; !wanted.has(above); above = above.parent!) wanted.add(above);
  }
  return all.filter((node) => wanted.has(node));
}

/** Fits the user's own model to a character's rig. Throws if it hardly fits, and warns if only in part. */
export function fitModel(player: Player, character: Character, root: Object3D, warn: (text: string) => void): Template {
  const { rig } = character;
  const reach = measureReach(listNodes(root).filter(isSkinnedMesh));
  const meshes = matchMeshes(listNodes(root), rig, nameInFile);
  if (rig.joints.length === 0)
    return { root, nodes: [], reach, meshes, pose: ({ localPose }) => localPose, dispose() {} };

  const nodes = findSkeleton(root, rig);
  const joints = nodes.map((node): Joint => ({
    name: nameInFile(node),
    parent: node === root ? -1 : nodes.indexOf(node.parent!),
    rest: [...node.position.toArray(), ...node.quaternion.toArray(), ...node.scale.toArray()],
  }));
  const binding = player.bindSkeleton(character, joints);
  // The binding succeeds if any node matches, and unrelated models often share a root's name. So the skin must match too.
  const unmatched = new Set(binding.unmatched.map((i) => nodes[i]));
  if (reach.size > 0 && [...reach.keys()].every((bone) => unmatched.has(bone))) {
    binding.dispose();
    throw new PosecastError("INVALID_ARGUMENT", "no bone of its skin is in the rig, so it must be another file");
  }
  // The nodes above the bones are expected to have no match, so the binding's own text would warn too often.
  const mismatches = {
    "the rig lacks these bones": binding.unmatched.filter((i) => isBone(nodes[i]!)).map((i) => joints[i]!.name),
    "the model lacks these joints": binding.missing.map((i) => rig.joints[i]!.name),
    "these bones rest somewhere else than the rig's": binding.misplaced.map((i) => joints[i]!.name),
  };
  for (const [what, names] of Object.entries(mismatches)) if (names.length > 0) warn(`${what}: ${names.join(", ")}`);
  return { root, nodes, reach, meshes, pose: (each) => binding.pose(each), dispose: () => binding.dispose() };
}

/** The server's model has the rig's own joints, so it takes a pose as that is. */
export function useServerModel(model: ServerModel): Template {
  const reach = measureReach(listNodes(model.root).filter(isSkinnedMesh));
  return {
    root: model.root,
    nodes: model.bones,
    reach,
    meshes: model.meshes,
    pose: (each) => each.localPose,
    dispose: () => model.dispose(),
  };
}
