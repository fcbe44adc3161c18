// Matches a model's meshes with the parts and morph targets of a rig, and gives them a character's.
import type { Mesh, Object3D } from "three";
import type { MorphShape, Rig } from "../rig.js";

/** Says which of the rig's morph targets drives one of a mesh's. `morph` is -1 if none does. */
export type ShapeMatch = Pick<MorphShape, "morph" | "influenceAt">;

/** Says which part of the rig's mesh a three.js mesh shows, and what drives each of its morph targets. */
export interface MeshMatch {
  readonly mesh: Mesh;
  readonly part: string;
  readonly shapes: readonly ShapeMatch[];
}

const isMesh = (node: Object3D): node is Mesh => (node as Mesh).isMesh === true;

/** Returns the names that a rig may have for a mesh's morph target, by the rule of docs/morphs.md. */
function namesOfShape(mesh: Mesh, part: string, index: number): string[] {
  const loaded = Object.entries(mesh.morphTargetDictionary ?? {}).find(([, each]) => each === index)?.[0] ?? "";
  // A VRM 0.x file keeps the names where GLTFLoader does not look for them.
  const listed = (mesh.geometry.userData as { targetNames?: string[] }).targetNames?.[index] ?? loaded;
  return [loaded, listed, loaded.slice(loaded.indexOf(".") + 1), `morph_${index}`].flatMap((name) => [
    `${part}.${name}`,
    name,
  ]);
}

/** Matches the meshes among `nodes` by name. `nameOf` returns the name that a node has in its file. */
export function matchMeshes(nodes: readonly Object3D[], rig: Rig, nameOf: (node: Object3D) => string): MeshMatch[] {
  const indexOfMorph = new Map(rig.morphs.map((name, index) => [name, index]));
  return nodes.filter(isMesh).map((mesh) => {
    // GLTFLoader makes a node of several materials into a group, with an unnamed mesh for each.
    const isOwnNode = "name" in mesh.userData || !mesh.parent || !("name" in mesh.parent.userData);
    const part = nameOf(isOwnNode ? mesh : mesh.parent!);
    const shapes = (mesh.morphTargetInfluences ?? []).map((_, index) => ({
      morph: indexOfMorph.get(namesOfShape(mesh, part, index).find((name) => indexOfMorph.has(name)) ?? "") ?? -1,
      influenceAt: (weight: number) => weight,
    }));
    return { mesh, part, shapes };
  });
}

/** Sets the influences of the meshes' morph targets from the weights of the rig's. */
export function applyMorphWeights(matches: readonly MeshMatch[], weights: Float32Array): void {
  for (let i = 0; i < matches.length; ++i) {
    const { mesh, shapes } = matches[i]!;
    for (let at = 0; at < shapes.length; ++at) {
      const shape = shapes[at]!;
      if (shape.morph >= 0) mesh.morphTargetInfluences![at] = shape.influenceAt(weights[shape.morph]!);
    }
  }
}

/** Hides the meshes of the parts that have become hidden, and shows those of the parts that no longer are. */
export function switchParts(matches: readonly MeshMatch[], before: readonly string[], now: readonly string[]): void {
  for (const { mesh, part } of matches) {
    if (before.includes(part) !== now.includes(part)) mesh.visible = !now.includes(part);
  }
}
