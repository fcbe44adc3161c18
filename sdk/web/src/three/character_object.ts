// The three.js object that shows one character.
import { type Bone, Group, type Mesh, type Object3D, Skeleton, type SkinnedMesh } from "three";
import type { Character } from "../character.js";
import { type Rig, TRANSFORM_LENGTH } from "../rig.js";
import { fitBounds } from "./bounds.js";
import { applyMorphWeights, type MeshMatch, switchParts } from "./meshes.js";
import { isSkinnedMesh, listNodes, nameInFile, type Template } from "./template.js";

/** Has a character's placement, and holds its own copy of a model. The copies share their geometry and materials. */
export class CharacterObject extends Group {
  readonly character: Character;
  /** @internal The rig that the model was fitted to. */
  readonly rig: Rig;

  readonly #template: Template;
  readonly #nodes: Object3D[];
  readonly #meshes: SkinnedMesh[];
  readonly #skeletons = new Map<Skeleton, Skeleton>(); // Each of the model's skeletons, and its copy.
  readonly #skinBones: Object3D[];
  readonly #reach: number[];
  readonly #matches: MeshMatch[];
  #hiddenParts: readonly string[] = [];

  /** @internal */
  constructor(character: Character, template: Template) {
    super();
    this.name = `character ${character.id}`;
    this.character = character;
    this.rig = character.rig;
    this.#template = template;

    const model = template.root.clone();
    const copies = listNodes(model);
    const copyByOriginal = new Map(listNodes(template.root).map((node, index) => [node, copies[index]!]));
    const copyOf = (node: Object3D) => copyByOriginal.get(node) ?? node;
    this.#nodes = template.nodes.map(copyOf);
    for (const node of this.#nodes) node.matrixAutoUpdate = true;
    this.#skinBones = [...template.reach.keys()].map(copyOf);
    this.#reach = [...template.reach.values()];
    this.#matches = template.meshes.map((match) => ({ ...match, mesh: copyOf(match.mesh) as Mesh }));
    this.#meshes = copies.filter(isSkinnedMesh);
    // Meshes that share a skeleton share its copy, so that the renderer works out and uploads its matrices once.
    for (const mesh of this.#meshes) {
      const original = mesh.skeleton;
      mesh.skeleton =
        this.#skeletons.get(original) ?? new Skeleton(original.bones.map(copyOf) as Bone[], original.boneInverses);
      this.#skeletons.set(original, mesh.skeleton);
    }
    this.add(model);
  }

  /** Returns the node for a joint, by its name in the rig. GLTFLoader drops the punctuation from a node's own name. */
  joint(name: string): Object3D | undefined {
    return this.#nodes.find((node) => nameInFile(node) === name);
  }

  /** @internal Takes the character's placement, pose, morph weights and parts. */
  update(): void {
    this.position.fromArray(this.character.position);
    this.quaternion.fromArray(this.character.rotation);
    const nodes = this.#nodes;
    const pose = this.#template.pose(this.character);
    for (let i = 0, at = 0; i < nodes.length; ++i, at += TRANSFORM_LENGTH) {
      const { position, quaternion, scale } = nodes[i]!;
      position.set(pose[at]!, pose[at + 1]!, pose[at + 2]);
      quaternion.set(pose[at + 3]!, pose[at + 4]!, pose[at + 5]!, pose[at + 6]!);
      scale.set(pose[at + 7]!, pose[at + 8]!, pose[at + 9]);
    }
    if (this.rig.morphs.length > 0) applyMorphWeights(this.#matches, this.character.morphWeights);
    const { hiddenParts } = this.character;
    if (hiddenParts !== this.#hiddenParts) switchParts(this.#matches, this.#hiddenParts, hiddenParts);
    this.#hiddenParts = hiddenParts;
  }

  // The renderer calls this before it culls, and after any IK of the caller's own has moved the bones.
  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    fitBounds(this.#meshes, this.#skinBones, this.#reach);
  }

  /** @internal Frees the textures that hold this copy's bone matrices. */
  release(): void {
    for (const skeleton of this.#skeletons.values()) skeleton.dispose();
  }
}
