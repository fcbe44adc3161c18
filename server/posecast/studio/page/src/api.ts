// The calls of studio/calls.cc.
import type { Schema } from "./json/shape";

export type Vector = [number, number, number];
export type Setting = boolean | number | string | Vector | { position: Vector; space?: string; joint?: string } | null;
export type ParameterType = "bool" | "int" | "float" | "id" | "vector" | "target" | "trigger";

export interface About {
  folder: string;
  server: string;
  schemas: { graph: Schema; rig: Schema };
  functions: { name: string; arguments: string[]; result: string; keywords: string[] }[];
}

export interface StoredFile {
  path: string;
  stamp: string;
  hash: string;
}

export interface Finding {
  file: string;
  line: number;
  column: number;
  isError: boolean;
  message: string;
}

export interface ClipOutline {
  name: string;
  duration: number;
  frameRate: number;
}

export interface JointOutline {
  name: string;
  parent: number;
  hidden: boolean;
}

export interface RigOutline {
  joints: JointOutline[];
  clips: ClipOutline[];
}

export interface Checked {
  findings: Finding[];
  rig?: RigOutline;
  // Of the file's parameters and values, if it compiles.
  types?: Record<string, ParameterType>;
}

// Lists of numbers are little-endian and in base64: 32-bit floats, unless they are indices.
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
  }[];
  textures: string[];
}

export interface MachineState {
  state: string;
  seconds: number;
  progress: number;
  normalized_time: number;
  transition?: { from: string; to: string; progress: number };
}

export interface WayOut {
  machine: string;
  index: number;
  from: string;
  to: string;
  holds: string[];
  fails: string[];
  reads: Record<string, Setting>;
}

export interface Logic {
  graph: string;
  parameters: Record<string, Setting>;
  machines: Record<string, MachineState>;
  weights: { state?: string; layer?: string; clip?: string; weight: number }[];
  nodes: { scope: string; pointer: string; weight: number; time?: number }[];
  transitions: WayOut[];
  windows: { name: string; kind: string; progress: number }[];
}

export interface LoggedEvent {
  seconds: number;
  name: string;
  kind: string;
  phase: string;
  source: string;
  payload: string;
}

export interface Frame {
  tick: number;
  rig: string; // Its id, or empty.
  placement: number[];
  joints: string;
  trail: string; // From the character.
  events: LoggedEvent[];
  logic?: Logic;
}

export interface FrameRequest {
  tick: number;
  tickRate: number;
  variation: string;
  restart: boolean;
  set: Record<string, Setting>;
  setAt: number;
}

export interface WorldOutline {
  name: string;
  characters: number;
}

export interface CharacterOutline {
  id: string;
  gameId: string;
  states: string[];
}

interface Calls {
  about: [object, About];
  list: [object, { files: { path: string; stamp: string }[] }];
  read: [{ paths: string[] }, { files: (StoredFile & { bytes: string; error?: string })[] }];
  save: [{ files: { path: string; bytes: string; hash: string }[] }, { files: StoredFile[] }];
  check: [
    { file: string; drafts: Record<string, string>; previews: boolean; attached: Record<string, string> },
    Checked,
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

export class CallError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const page = crypto.randomUUID();

// It comes in the link's fragment, which is sent nowhere, and is taken out of the address bar.
function token(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token") ?? "";
}

export async function call<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: JSON.stringify({ page, ...request }),
  }).catch(() => {
    throw new CallError("the studio does not answer; has its program ended?", 0);
  });
  if (!response.ok) throw new CallError(await response.text(), response.status);
  return (await response.json()) as Calls[Name][1];
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

// For answers whose keys are users' names, which may be those of Object's own members.
export function own<T>(members: Record<string, T> | undefined, key: string): T | undefined {
  return members && Object.hasOwn(members, key) ? members[key] : undefined;
}
