// The entry point "posecast/three": shows a player's characters in a three.js scene.
import { Group, type Object3D } from "three";
import { checkKeys } from "../arguments.js";
import type { Character } from "../character.js";
import { PosecastError } from "../error.js";
import type { Player } from "../player.js";
import type { Rig } from "../rig.js";
import { CharacterObject } from "./character_object.js";
import { buildServerModel } from "./server_model.js";
import { fitModel, isSkinnedMesh, listNodes, type Template, useServerModel } from "./template.js";

export type { CharacterObject };

/** What a loader gave for a rig's model file, in its rest pose: a glTF, or an object such as its `scene`. */
export type Model = Object3D | { scene: Object3D };

export interface CharacterGroupOptions {
  /** The model of every rig that is not in `models`. Without it, those rigs are shown with the server's mesh. */
  model?: Model;
  /** The model of each rig, by the rig's name. A rig whose model is null is not shown. */
  models?: Readonly<Record<string, Model | null>>;
  /** Called with each new object, once that is posed. Give it shadows, materials or attachments here. */
  onAdd?: (object: CharacterObject) => void;
  /** Called with each object that has been removed. Dispose here of what `onAdd` made. */
  onRemove?: (object: CharacterObject) => void;
  /** Called when a model does not match its rig, or a mesh cannot be had. Default: `console.warn`. */
  onWarning?: (message: string) => void;
}

function rootOf(model: Model): Object3D {
  const root = (model as { scene?: Object3D } | undefined)?.scene ?? (model as Object3D | undefined);
  if (!root?.isObject3D) {
    throw new PosecastError(
      "INVALID_ARGUMENT",
      "a model must be an Object3D, or the glTF that a loader has resolved to",
    );
  }
  const nodes = new Set(listNodes(root));
  if ([...nodes].filter(isSkinnedMesh).some(({ skeleton }) => skeleton.bones.some((bone) => !nodes.has(bone)))) {
    const advice = "pass the whole scene, and copy it only with SkeletonUtils.clone";
    throw new PosecastError("INVALID_ARGUMENT", `a model's meshes are skinned to bones outside it: ${advice}`);
  }
  return root;
}

/** A group that has one `CharacterObject` for each of a player's characters. */
export class CharacterGroup extends Group {
  readonly #player: Player;
  readonly #options: CharacterGroupOptions;
  readonly #model?: Object3D;
  readonly #models = new Map<string, Object3D | null>();
  // A rig's template is null while its mesh downloads, or if the rig is not to be shown.
  readonly #templates = new Map<Rig, Template | null>();
  readonly #objects = new Map<number, CharacterObject>();
  #shown: readonly Character[] = []; // The player's list of characters at the last update.
  #isDisposed = false;

  constructor(player: Player, options: CharacterGroupOptions = {}) {
    super();
    checkKeys("a CharacterGroup", options, ["model", "models", "onAdd", "onRemove", "onWarning"]);
    this.#player = player;
    this.#options = options;
    if (options.model !== undefined) this.#model = rootOf(options.model);
    for (const [rig, model] of Object.entries(options.models ?? {})) {
      this.#models.set(rig, model === null ? null : rootOf(model));
    }
  }

  /** Returns the object of the character of this id, if it has one. */
  find(id: number): CharacterObject | undefined {
    return this.#objects.get(id);
  }

  /** Advances the player, and updates the objects. Call it once for each picture, before rendering. */
  advance(): void {
    this.#player.advance();
    this.update();
  }

  /** Adds, removes and poses the objects to match the player's scene, without advancing that. */
  update(): void {
    if (this.#isDisposed) return;
    const { characters } = this.#player;
    if (characters !== this.#shown) this.#removeThoseWhoLeft();
    this.#shown = characters;
    for (let i = 0; i < characters.length; ++i) {
      const character = characters[i]!;
      const object = this.#objects.get(character.id);
      if (object?.rig === character.rig) object.update();
      else this.#replace(object, character);
    }
  }

  /** Removes every object, and frees all that the group made. Your own models and the player are left as they are. */
  override dispose(): void {
    this.#isDisposed = true;
    for (const object of this.#objects.values()) this.#remove(object);
    for (const template of this.#templates.values()) template?.dispose();
    this.#templates.clear();
    this.removeFromParent();
    // Older releases of three.js have no such method.
    super.dispose?.();
  }

  #removeThoseWhoLeft(): void {
    for (const object of this.#objects.values()) if (!object.character.isInView) this.#remove(object);
  }

  #remove(object: CharacterObject): void {
    this.#objects.delete(object.character.id);
    object.removeFromParent();
    object.release();
    this.#options.onRemove?.(object);
  }

  /** Gives a character an object for its present rig, if that rig has a model by now. */
  #replace(old: CharacterObject | undefined, character: Character): void {
    if (old) this.#remove(old);
    if (!this.#templates.has(character.rig)) this.#prepare(character);
    const template = this.#templates.get(character.rig);
    if (!template) return;
    const object = new CharacterObject(character, template);
    this.#objects.set(character.id, object);
    this.add(object);
    object.update();
    this.#options.onAdd?.(object);
  }

  /** Makes the template of a rig that is new, or starts to. */
  #prepare(character: Character): void {
    const { rig } = character;
    // A new rig is rare, and may replace one after a reload, so this is when the unused templates are freed.
    const used = new Set([...this.#player.characters, ...this.#objects.values()].map((each) => each.rig));
    for (const [old, template] of this.#templates) {
      if (used.has(old)) continue;
      template?.dispose();
      this.#templates.delete(old);
    }

    this.#templates.set(rig, null);
    const model = this.#models.has(rig.name) ? this.#models.get(rig.name) : this.#model;
    const warn = (text: string) => (this.#options.onWarning ?? console.warn)(`Posecast's rig '${rig.name}': ${text}`);
    if (model === null) return;
    try {
      if (model) return void this.#templates.set(rig, fitModel(this.#player, character, model, warn));
      if (this.#models.size > 0) warn("'models' has no model of this name, so the server's mesh is shown");
    } catch (error) {
      if (!(error instanceof PosecastError)) throw error;
      warn(`its model does not fit, so the server's mesh is shown: ${error.message}`);
    }
    void this.#download(rig, warn);
  }

  async #download(rig: Rig, warn: (text: string) => void): Promise<void> {
    try {
      const model = await buildServerModel(rig, await this.#player.fetchMesh(rig), warn);
      if (this.#templates.get(rig) === null) this.#templates.set(rig, useServerModel(model));
      else model.dispose();
    } catch (error) {
      // If the rig's characters left before its mesh came, the next one to enter asks again.
      const hasLeft = !this.#player.characters.some((each) => each.rig === rig);
      if (!hasLeft) warn(`its mesh cannot be shown: ${String(error)}`);
      else if (this.#templates.get(rig) === null) this.#templates.delete(rig);
    }
  }
}
