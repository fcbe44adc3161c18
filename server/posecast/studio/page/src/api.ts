// The page's only way to talk to its backend, the `posecast studio` program: the calls of studio/api.cc, with the types
// of their requests and replies.
import type { Schema } from "./json/shape";

export type Vector = [number, number, number];
// The value of a graph's parameter, in the JSON form that Posecast's scripts use. Null is a target that is unset.
export type ParameterValue =
  boolean | number | string | Vector | { position: Vector; space?: string; joint?: string } | null;
export type ParameterType = "bool" | "int" | "float" | "id" | "vector" | "target" | "trigger";

// The configuration that the page fetches from the backend at startup.
export interface About {
  folder: string; // The path of the folder that is being edited.
  server: string; // The address of the server that the Live tab offers to watch.
  schemas: { graph: Schema; rig: Schema };
  // The functions of the expression language, for completions. `arguments` and `result` are the names of types.
  functions: { name: string; arguments: string[]; result: string; keywords: string[] }[];
}

// Identifies one version of a file on disk.
export interface StoredFile {
  path: string;
  stamp: string; // Changes whenever the file does, and is cheap to poll.
  hash: string; // The hash of the file's bytes. A save sends it back, so that it cannot overwrite a newer version.
}

// An error or a warning from the runtime. Lines and columns count from 1, and a line of 0 means the whole file.
export interface Finding {
  file: string;
  line: number;
  column: number;
  isError: boolean;
  message: string;
}

// A clip's name and timing, without its keyframes.
export interface ClipOutline {
  name: string;
  duration: number; // In seconds.
  frameRate: number;
}

// A joint's name and its position in the hierarchy.
export interface JointOutline {
  name: string;
  parent: number; // The index of the parent joint, which comes earlier in the list, or -1 for a root.
  hidden: boolean; // True for a node of the model that moves joints without being a joint itself.
}

// A rig's joints and clips, as the runtime imported them.
export interface RigOutline {
  joints: JointOutline[];
  morphs: string[];
  sockets: string[];
  clips: ClipOutline[];
}

// The result of having the runtime load and compile a graph or a rig file.
export interface CheckResult {
  findings: Finding[];
  rig?: RigOutline; // Missing if the rig cannot be read.
  // The types of the graph's parameters and values, by name. Missing unless the graph compiles.
  types?: Record<string, ParameterType>;
}

// All that is needed to draw a character. Each array of a part is little-endian binary in base64: 32-bit integers for
// `indices`, and 32-bit floats for the others. Each texture is an image file in base64.
export interface Model {
  joints: JointOutline[];
  bindings: { joint: number; inverseBind: number[] }[];
  sockets: { name: string; joint: number; offset: number[] }[];
  hitboxes: { name: string; joint: number; offset: number[]; halfExtents: Vector; radius: number }[];
  parts: {
    positions: string;
    normals: string;
    coordinates: string;
    bindings: string;
    weights: string;
    indices: string;
    color: Vector;
    texture?: number;
    name: string;
    alphaCutoff: number;
    shapes: {
      morph: number;
      start: number;
      peak: number;
      end: number | null;
      vertices: string;
      positions: string;
      normals: string;
    }[];
  }[];
  textures: string[];
}

// Says which state a running machine is in, that state's progress, and which fade is under way.
export interface MachineState {
  state: string;
  seconds: number;
  progress: number;
  normalized_time: number;
  transition?: { from: string; to: string; progress: number };
}

// A transition out of an active state, with the parts of its condition that hold and those that fail.
export interface PendingTransition {
  machine: string;
  index: number; // The transition's index in its machine's list.
  from: string;
  to: string;
  holds: string[];
  fails: string[];
  reads: Record<string, ParameterValue>; // The current value of each name that the condition reads.
}

// What a character's graph is doing on one tick.
export interface LogicState {
  graph: string;
  parameters: Record<string, ParameterValue>;
  machines: Record<string, MachineState>;
  weights: { state?: string; layer?: string; clip?: string; weight: number }[];
  // The running nodes. `pointer` is a JSON Pointer to the node in its file, and `scope` names the child graphs, groups
  // and slots that it runs inside, such as "arms/aim/".
  nodes: { scope: string; pointer: string; weight: number; time?: number }[];
  transitions: PendingTransition[];
  windows: { name: string; kind: string; progress: number }[];
}

// An event that the character has fired, for the event log.
export interface LoggedEvent {
  seconds: number;
  name: string;
  kind: string;
  phase: string;
  source: string;
  payload: string;
}

// All that the page shows of a character at one moment.
export interface Frame {
  tick: number;
  rig: string; // The id of the character's rig, or empty if there is no pose to draw.
  placement: number[]; // The character's 4x4 matrix in the world, column by column.
  joints: string; // A 4x4 matrix for each joint in character space, as floats in base64.
  morphWeights: string; // The weight of each morph target, as floats in base64.
  hiddenParts: string[];
  rootPath: string; // The points of the character's recent path, relative to the character, as floats in base64.
  events: LoggedEvent[];
  logic?: LogicState;
}

// Asks the preview for a frame, and sends it the parameters that have changed.
export interface FrameRequest {
  tick: number; // May be fractional.
  tickRate: number;
  variation: string;
  restart: boolean; // Whether to discard all the parameter changes that the preview has recorded.
  set: Record<string, ParameterValue>; // The new values of the parameters that have changed, by name.
  setAt: number; // The tick on which the parameters in `set` change.
}

// A world on a live server, with the number of its characters.
export interface WorldOutline {
  name: string;
  characters: number;
}

// A character on a live server. The ids are text, because they have 64 bits.
export interface CharacterOutline {
  id: string;
  gameId: string;
  states: string[];
}

// Gives the types of each call's request and reply, by the call's name.
interface Calls {
  about: [object, About];
  list: [object, { files: { path: string; stamp: string }[] }];
  read: [{ paths: string[] }, { files: (StoredFile & { bytes: string; error?: string })[] }];
  save: [{ files: { path: string; bytes: string; hash: string }[] }, { files: StoredFile[] }];
  check: [
    { file: string; drafts: Record<string, string>; previews: boolean; attached: Record<string, string> },
    CheckResult,
  ];
  triangulate: [{ points: number[][] }, { triangles: number[][] }];
  model: [{ rig: string }, Model];
  frame: [FrameRequest, Frame];
  sample: [{ clip: string; time: number }, Frame];
  "live/connect": [{ address: string; token: string }, { worlds: WorldOutline[] }];
  "live/characters": [{ world: string }, { characters: CharacterOutline[] }];
  "live/watch": [{ world: string; character: string }, object];
  "live/frame": [object, Frame];
  "live/model": [object, Model];
  "live/disconnect": [object, object];
}

// A call that failed. `status` is the HTTP status, or 0 if the program did not answer.
export class CallError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

// The program keeps a preview and a live connection for each browser tab, under this id.
const sessionId = crypto.randomUUID();

// Returns the token that every call needs. It arrives in the link's fragment, which the browser sends nowhere, and is
// moved from the address bar to the session's storage.
function token(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token") ?? "";
}

// Makes a call to the studio's program. Throws a CallError if it fails.
export async function call<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: JSON.stringify({ page: sessionId, ...request }),
  }).catch(() => {
    throw new CallError("the studio does not answer; has its program ended?", 0);
  });
  if (!response.ok) throw new CallError(await response.text(), response.status);
  return (await response.json()) as Calls[Name][1];
}

// Returns the text to show for anything that was thrown.
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

// Returns `members[key]` if that is an own property. Use it for keys that users choose, since plain indexing would find
// Object's inherited members for a name such as "constructor".
export function ownMember<T>(members: Record<string, T> | undefined, key: string): T | undefined {
  return members && Object.hasOwn(members, key) ? members[key] : undefined;
}
