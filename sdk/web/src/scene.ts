// Keeps a JavaScript object for each character and each rig of the C player's scene.
import * as abi from "./abi.js";
import { Character, type Moment, readMoment } from "./character.js";
import { PosecastError } from "./error.js";
import type { Library } from "./library.js";
import { type Mesh, readMesh, readRig, type Rig } from "./rig.js";

const NOBODY: readonly Character[] = [];

interface MeshRequest {
  rig: Rig;
  resolve(mesh: Mesh): void;
  reject(error: PosecastError): void;
}

export class Scene {
  /** The last posecast_scene, or 0 before the first advance. */
  address = 0;
  /** Each of these lists is replaced when it changes, so a caller may go on iterating over an earlier one. */
  characters = NOBODY;
  entered = NOBODY;
  left = NOBODY;

  readonly #library: Library;
  readonly #player: number;
  readonly #byId = new Map<number, Character>();
  readonly #rigs = new Map<bigint, Rig>();
  #meshRequests: MeshRequest[] = [];

  constructor(library: Library, player: number) {
    this.#library = library;
    this.#player = player;
  }

  get moment(): Moment {
    if (this.address === 0) return { fromTick: 0, toTick: 0, fraction: 0 };
    return readMoment(this.#library, this.address + abi.Scene.moment);
  }

  find(id: number): Character | undefined {
    return this.#byId.get(id);
  }

  /** Reads the posecast_scene of a new advance. It allocates nothing unless a character has entered or left. */
  show(address: number): void {
    const library = this.#library;
    const list = address + abi.Scene.characters;
    this.address = address;
    this.entered = this.left = NOBODY;
    if (library.count(address + abi.Scene.entered) + library.count(address + abi.Scene.left) > 0) this.#changeView();
    for (let i = 0; i < this.characters.length; ++i) this.characters[i]!.show(library.item(list, i), this.#findRig);
  }

  /** Empties the scene for good. */
  close(): void {
    for (const character of this.characters) character.leave();
    for (const request of this.#meshRequests.splice(0)) {
      request.reject(new PosecastError("CANCELLED", "the player was closed before the mesh arrived"));
    }
    this.#byId.clear();
    this.characters = this.entered = this.left = NOBODY;
    this.address = 0;
  }

  fetchMesh(rig: Rig): Promise<Mesh> {
    return new Promise((resolve, reject) => this.#meshRequests.push({ rig, resolve, reject }));
  }

  /** Starts the downloads of the meshes that are wanted, and settles the requests for those that have arrived. */
  pollMeshes(): void {
    if (this.#meshRequests.length > 0) this.#settleMeshRequests();
  }

  #settleMeshRequests(): void {
    const library = this.#library;
    this.#meshRequests = this.#meshRequests.filter((request) => {
      const character = this.characters.find(({ rig }) => rig.id === request.rig.id);
      if (!character) {
        request.reject(new PosecastError("NOT_FOUND", `no character in view has the rig '${request.rig.name}'`));
        return false;
      }
      const code = library.c._posecast_player_mesh(this.#player, character.cId, library.result);
      if (code !== abi.OK) request.reject(library.errorOf(code));
      else if (library.int(library.result) !== 0) request.resolve(readMesh(library, library.int(library.result)));
      else return true;
      return false;
    });
  }

  #changeView(): void {
    const library = this.#library;
    // In a new world, the same id may both leave and enter, and is then another character.
    this.left = library.list(this.address + abi.Scene.left, (id) => this.#byId.get(library.counter(id))!);
    for (const character of this.left) {
      character.leave();
      this.#byId.delete(character.id);
    }
    this.characters = library.list(
      this.address + abi.Scene.characters,
      (at) => this.#byId.get(library.counter(at + abi.Character.id)) ?? new Character(library, this.#player, at),
    );
    this.entered = this.characters.filter(({ isInView }) => !isInView);
    for (const character of this.entered) this.#byId.set(character.id, character);
  }

  readonly #findRig = (character: Character, id: bigint): Rig => {
    let rig = this.#rigs.get(id);
    if (rig) return rig;
    // A new rig is rare, and may replace one after a reload, so this is when the unused ones are dropped.
    for (const [oldId, old] of this.#rigs)
      if (!this.characters.some((each) => each.rig === old)) this.#rigs.delete(oldId);
    const library = this.#library;
    rig = readRig(library, library.check(library.c._posecast_player_rig(this.#player, character.cId, library.result)));
    this.#rigs.set(id, rig);
    return rig;
  };
}
