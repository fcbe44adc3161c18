// Poses a skeleton as an engine imported it. docs/skeletons.md explains how its joints are matched with a rig's.
import * as abi from "./abi.js";
import { checkLength, withArguments } from "./arguments.js";
import type { Character } from "./character.js";
import { PosecastError } from "./error.js";
import type { Library } from "./library.js";
import { type Joint, TRANSFORM_LENGTH } from "./rig.js";

/** An engine's skeleton that has been fitted to a rig. It serves every character of its player whose rig fits. */
export class SkeletonBinding {
  /** Names the joints of the three lists below, for a log. It is "" if all match. */
  readonly mismatches: string;
  /** For each of the engine's joints, the index of the rig's joint that drives it, or -1. */
  readonly rigJoints: readonly number[];
  /** The engine's joints that the rig lacks. They keep their rest pose. */
  readonly unmatched: readonly number[];
  /** The engine's joints that rest somewhere else than the rig's of the same name. */
  readonly misplaced: readonly number[];
  /** The rig's joints that the engine lacks. */
  readonly missing: readonly number[];

  readonly #library: Library;
  readonly #player: number;
  readonly #id: bigint;
  #output: number; // The address of the transforms that pose() writes, or 0 after dispose().
  #view?: Float32Array;

  /** @internal */
  constructor(
    library: Library,
    player: number,
    character: Character,
    joints: readonly Joint[],
    rootParent?: ArrayLike<number>,
  ) {
    character.checkInView();
    const binding = withArguments(library, (memory) => {
      const skeleton = memory.struct(abi.EngineSkeleton);
      memory.setList(skeleton + abi.EngineSkeleton.joints, joints.length, abi.Joint.sizeof);
      joints.forEach(({ name, parent, rest }, index) => {
        const joint = library.item(skeleton + abi.EngineSkeleton.joints, index);
        memory.setInt(joint + abi.Joint.name, memory.text(name));
        memory.setInt(joint + abi.Joint.parent, parent);
        memory.setFloats(joint + abi.Joint.rest, checkLength("rest", rest, TRANSFORM_LENGTH));
      });
      if (rootParent) {
        const transform = memory.allocate(abi.Transform.sizeof);
        memory.setFloats(transform, checkLength("rootParent", rootParent, TRANSFORM_LENGTH));
        memory.setInt(skeleton + abi.EngineSkeleton.root_parent, transform);
      }
      return library.check(library.c._posecast_player_bind_skeleton(player, character.cId, skeleton, library.result));
    });
    const indices = (offset: number) => library.list(binding + offset, (item) => library.int(item));
    this.mismatches = library.text(binding + abi.SkeletonBinding.mismatches);
    this.rigJoints = indices(abi.SkeletonBinding.rig_joints);
    this.unmatched = indices(abi.SkeletonBinding.unmatched);
    this.misplaced = indices(abi.SkeletonBinding.misplaced);
    this.missing = indices(abi.SkeletonBinding.missing);
    this.#library = library;
    this.#player = player;
    this.#id = library.bigint(binding + abi.SkeletonBinding.id);
    this.#output = library.allocate(joints.length * abi.Transform.sizeof);
  }

  /**
   * Returns the character's pose as a local transform for each of the engine's joints, in their order. The array is a
   * view of the player's memory, and is good until the next call of this binding or of its player.
   */
  pose(character: Character): Float32Array {
    if (this.#output === 0) throw new PosecastError("FAILED_PRECONDITION", "the binding has been disposed of");
    character.checkInView();
    const library = this.#library;
    const count = this.rigJoints.length;
    library.check(library.c._posecast_player_skeleton_pose(this.#player, this.#id, character.cId, this.#output, count));
    return (this.#view = library.view(this.#output, count * TRANSFORM_LENGTH, this.#view));
  }

  /** Frees the binding's share of the player's memory. */
  dispose(): void {
    if (this.#output === 0) return;
    this.#library.c._posecast_player_unbind_skeleton(this.#player, this.#id);
    this.#library.c._free(this.#output);
    this.#output = 0;
  }
}
