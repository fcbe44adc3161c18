// One character of a player's scene.
import * as abi from "./abi.js";
import { withArguments } from "./arguments.js";
import { PosecastError } from "./error.js";
import type { Library } from "./library.js";
import { type Rig, TRANSFORM_LENGTH } from "./rig.js";

/** A time that was shown: `fraction` of the way from `fromTick` to `toTick`. */
export interface Moment {
  fromTick: number;
  toTick: number;
  fraction: number;
}

/** A position's x, y and z, and a rotation's x, y, z and w. */
export interface Placement {
  readonly position: Float64Array;
  readonly rotation: Float64Array;
}

/** A trigger's value is a boolean. A vector's or a target's is its x, y and z. */
export type ParameterValue = boolean | number | string | [number, number, number];

/** @internal Copies the posecast_moment at `address`. */
export function readMoment(library: Library, address: number): Moment {
  return {
    fromTick: library.counter(address + abi.Moment.from_tick),
    toTick: library.counter(address + abi.Moment.to_tick),
    fraction: library.double(address + abi.Moment.fraction),
  };
}

function readPlacement(library: Library, address: number, { position, rotation }: Placement): void {
  const doubles = library.doubles;
  for (let i = 0; i < 3; ++i) position[i] = doubles[((address + abi.Placement.position) >> 3) + i]!;
  for (let i = 0; i < 4; ++i) rotation[i] = doubles[((address + abi.Placement.rotation) >> 3) + i]!;
}

/**
 * A character as of the player's last advance. The same object stands for it from when it enters the view until it
 * leaves. After that it keeps its ids, its rig and its last placement, and its other members throw NOT_FOUND.
 *
 * `localPose`, `jointMatrices` and `skinningMatrices` are views of the player's memory. Any call of the player may move
 * that memory, so read the property each time instead of keeping its array.
 */
export class Character implements Placement {
  /** The id that the server gave the character. */
  readonly id: number;
  /** The id that the game server gave it. */
  readonly gameId: bigint;
  /** Where it is in the world. Each advance changes this array in place, as it does `rotation`. */
  readonly position = new Float64Array(3);
  readonly rotation = new Float64Array(4);
  /** @internal The id as C functions take it. */
  readonly cId: bigint;

  readonly #library: Library;
  readonly #player: number;
  #address = 0; // The character's posecast_character, or 0 once it has left.
  #rig!: Rig;
  #rigIdLow = 0; // The halves of the rig's id, which can be compared without making a bigint.
  #rigIdHigh = 0;
  #localPose?: Float32Array;
  #jointMatrices?: Float32Array;
  #skinningMatrices?: Float32Array;
  #morphWeights = new Float32Array();
  #hiddenParts: readonly string[] = [];

  /** @internal */
  constructor(library: Library, player: number, address: number) {
    this.#library = library;
    this.#player = player;
    this.id = library.counter(address + abi.Character.id);
    this.cId = BigInt(this.id);
    this.gameId = library.bigint(address + abi.Character.game_id);
  }

  get isInView(): boolean {
    return this.#address !== 0;
  }
  /** Its skeleton. A reload or a change of graph can give it another. */
  get rig(): Rig {
    return this.#rig;
  }
  /** The state of its first machine, or "" if it has none. */
  get state(): string {
    return this.#library.text(this.#field(abi.Character.state));
  }
  /** The clip to show if its rig has no joints, and otherwise "". */
  get clip(): string {
    return this.#library.text(this.#field(abi.Character.clip));
  }
  get clipTime(): number {
    return this.#library.double(this.#field(abi.Character.clip_time));
  }
  /** The two ticks that its pose is mixed from. */
  get moment(): Moment {
    return readMoment(this.#library, this.#field(abi.Character.moment));
  }
  /** The id of the character that it follows, or 0. */
  get parent(): number {
    return this.#library.counter(this.#field(abi.Character.parent));
  }
  /** The socket of its parent that it follows, or "". */
  get parentSocket(): string {
    return this.#library.text(this.#facts() + abi.Facts.parent_socket);
  }
  /** The level of detail that it is sent in. 0 is the finest. */
  get tier(): number {
    return this.#library.int(this.#field(abi.Character.tier));
  }
  /** Whether it is shown ahead of the rest of the scene. */
  get isPredicted(): boolean {
    return this.#library.int(this.#field(abi.Character.is_predicted)) !== 0;
  }

  /** Its size, where 1 is that of its rig. Its pose already includes this. */
  get scale(): number {
    return this.#library.double(this.#field(abi.Character.scale));
  }

  /** The weight of each of the rig's morph targets. Each read fills the same array again. */
  get morphWeights(): Float32Array {
    const library = this.#library;
    const list = this.#facts() + abi.Facts.morphs;
    if (this.#morphWeights.length !== library.count(list)) this.#morphWeights = new Float32Array(library.count(list));
    const weights = this.#morphWeights;
    for (let i = 0; i < weights.length; ++i)
      weights[i] = library.double(library.item(list, i) + abi.NamedNumber.number);
    return weights;
  }
  /** Those of the rig's parts that are not to be drawn. It is the same array until that changes. */
  get hiddenParts(): readonly string[] {
    const library = this.#library;
    const list = this.#facts() + abi.Facts.hidden_parts;
    let isSame = library.count(list) === this.#hiddenParts.length;
    for (let i = 0; isSame && i < this.#hiddenParts.length; ++i)
      isSame = library.text(library.item(list, i)) === this.#hiddenParts[i];
    if (!isSame) this.#hiddenParts = library.list(list, (at) => library.text(at));
    return this.#hiddenParts;
  }

  /** Each joint's transform relative to its parent, as 10 numbers: a translation, a rotation and a scale. */
  get localPose(): Float32Array {
    return (this.#localPose = this.#poseView(abi.Pose.local, abi.Pose.joint_count, TRANSFORM_LENGTH, this.#localPose));
  }
  /** Each joint's matrix in the character's space, as 16 numbers, column by column. */
  get jointMatrices(): Float32Array {
    const { joint_matrices, joint_count } = abi.Pose;
    return (this.#jointMatrices = this.#poseView(joint_matrices, joint_count, 16, this.#jointMatrices));
  }
  /** For each of the rig's bindings, the matrix from the mesh to the character's space. */
  get skinningMatrices(): Float32Array {
    const { skinning_matrices, binding_count } = abi.Pose;
    return (this.#skinningMatrices = this.#poseView(skinning_matrices, binding_count, 16, this.#skinningMatrices));
  }

  /** Returns where a socket is in the world. Pass `result` to have it filled, instead of a new object. */
  socket(name: string, result: Placement = { position: new Float64Array(3), rotation: new Float64Array(4) }) {
    this.checkInView();
    const library = this.#library;
    withArguments(library, (memory) =>
      library.check(library.c._posecast_player_socket(this.#player, this.cId, memory.text(name), library.result)),
    );
    readPlacement(library, library.result, result);
    return result;
  }

  /** Returns the active state of a machine, or undefined if that machine is not running. */
  stateOf(machine: string): string | undefined {
    const at = this.#findFact(abi.Facts.states, abi.ActiveState.machine, machine);
    return at === 0 ? undefined : this.#library.text(at + abi.ActiveState.state);
  }

  /** Returns a parameter's value, or undefined unless the character has it and the world exposes it. */
  parameter(name: string): ParameterValue | undefined {
    const at = this.#findFact(abi.Facts.parameters, abi.Parameter.name, name);
    if (at === 0) return undefined;
    const library = this.#library;
    switch (library.int(at + abi.Parameter.type)) {
      case abi.BOOL:
        return library.double(at + abi.Parameter.number) !== 0;
      case abi.ID:
        return library.text(at + abi.Parameter.text);
      case abi.VECTOR:
      case abi.TARGET: {
        const position = at + abi.Parameter.position;
        return [library.double(position), library.double(position + 8), library.double(position + 16)];
      }
      default:
        return library.double(at + abi.Parameter.number);
    }
  }

  /** Returns a curve's value, or undefined unless the character has it and the world exposes it. */
  curve(name: string): number | undefined {
    return this.#findNumber(abi.Facts.curves, name);
  }

  /** Returns a morph target's weight, or undefined if the rig has none of that name. */
  morph(name: string): number | undefined {
    return this.#findNumber(abi.Facts.morphs, name);
  }

  /** Returns which variant of a switchable part to show, or undefined if no event has set it. */
  bodyGroup(name: string): number | undefined {
    return this.#findNumber(abi.Facts.body_groups, name);
  }

  /** @internal Reads the posecast_character of a new advance. `findRig` is called if the rig has changed. */
  show(address: number, findRig: (character: Character, id: bigint) => Rig): void {
    const library = this.#library;
    const low = library.int(address + abi.Character.rig);
    const high = library.int(address + abi.Character.rig + 4);
    if (this.#address === 0 || low !== this.#rigIdLow || high !== this.#rigIdHigh) {
      this.#rig = findRig(this, library.bigint(address + abi.Character.rig));
      this.#rigIdLow = low;
      this.#rigIdHigh = high;
    }
    this.#address = address;
    readPlacement(library, address + abi.Character.placement, this);
  }

  /** @internal */
  leave(): void {
    this.#address = 0;
  }

  /** @internal */
  checkInView(): void {
    if (this.#address === 0) throw new PosecastError("NOT_FOUND", `character ${this.id} has left the view`);
  }

  #field(offset: number): number {
    this.checkInView();
    return this.#address + offset;
  }

  #poseView(array: number, count: number, itemLength: number, last: Float32Array | undefined): Float32Array {
    this.checkInView();
    const library = this.#library;
    const pose = library.check(library.c._posecast_player_pose(this.#player, this.cId, library.result));
    return library.view(library.int(pose + array), itemLength * library.int(pose + count), last);
  }

  #facts(): number {
    this.checkInView();
    return this.#library.check(this.#library.c._posecast_player_facts(this.#player, this.cId, this.#library.result));
  }

  /** Returns the address of the item called `name` in one list of the facts, or 0. */
  #findFact(listOffset: number, nameOffset: number, name: string): number {
    const list = this.#facts() + listOffset;
    for (let i = 0; i < this.#library.count(list); ++i) {
      const item = this.#library.item(list, i);
      if (this.#library.text(item + nameOffset) === name) return item;
    }
    return 0;
  }

  #findNumber(listOffset: number, name: string): number | undefined {
    const at = this.#findFact(listOffset, abi.NamedNumber.name, name);
    return at === 0 ? undefined : this.#library.double(at + abi.NamedNumber.number);
  }
}
