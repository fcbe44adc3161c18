// All that the entry points for watching and for predicting both export.
export type { Character, Moment, ParameterValue, Placement } from "./character.js";
export { type ErrorCode, PosecastError } from "./error.js";
export type { CharacterEvent, OpenWindow } from "./events.js";
export type { Interest, PlayerOptions } from "./options.js";
export type { ConnectionState, Player, PlayerEvents, Statistics } from "./player.js";
export type { Hitbox, Joint, Mesh, MeshPart, MorphShape, Rig, SkinBinding, Socket } from "./rig.js";
export type { SkeletonBinding } from "./skeleton.js";
export type { RelayOptions, WebSocketLike, WebSocketOptions } from "./transport.js";
