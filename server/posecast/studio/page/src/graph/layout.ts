// Edits NAME.layout.json, which stores how the editor's diagrams of a graph are arranged.
//
// A *canvas* is one diagram, and a *card* is one box on it. The file holds the positions that cards have been dragged
// to, and the *loose* nodes: those that are on a canvas but not connected to its output. In the functions below,
// `graph` is the graph's file name, and `key` identifies a canvas, as machineKey or poseKey returns it.
import { dict, dictAt, entriesOf, keysAt, listAt, numberAt, pointerOf, textAt, type Value } from "../json/value";
import { useDisk } from "../project/disk";
import {
  parentOf,
  append,
  change,
  fileValue,
  discardDraft,
  childOf,
  lastKey,
  renameKey,
  asUndoStep,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { isLayout, layoutOf } from "../project/paths";
import { machineName } from "./tree";

export interface Point {
  x: number;
  y: number;
}

// Returns the key of a machine's canvas in the layout file. Keys are made of names rather than paths, so that they stay
// valid when lists are reordered.
export function machineKey(node: JsonLocation): string {
  return `${node.path[0] === "groups" ? `group ${node.path[1]}, ` : ""}machine ${machineName(valueAt(node))}`;
}

// Returns the key of the canvas that shows the pose of a file, a group or a state.
export function poseKey(pose: JsonLocation): string {
  if (pose.path.length === 1) return "pose";
  const owner = lastKey(parentOf(pose));
  return pose.path.length === 3 ? `group ${owner}` : `${machineKey(parentOf(pose, 4))}, state ${owner}`;
}

// Reads a point from its stored form, `[x, y]`.
export const pointOf = (value: Value | undefined): Point => ({
  x: numberAt(value, 0) ?? 0,
  y: numberAt(value, 1) ?? 0,
});
// Converts a point to its stored form, `[x, y]`, rounded to whole pixels.
export const pointValue = ({ x, y }: Point): Value => [Math.round(x), Math.round(y)];
// Returns the location of a canvas's entry in a graph's layout file.
export const canvasLocation = (graph: string, key: string): JsonLocation => ({
  file: layoutOf(graph),
  path: ["canvases", key],
});

// Returns the stored position of each card on a canvas, by the card's id.
export function positionsIn(canvas: Value | undefined): Map<string, Point> {
  return new Map([...dictAt(canvas, "positions")].map(([id, value]) => [id, pointOf(value)]));
}

// Removes a layout's empty sections, and the layout itself if it is then empty and was never saved. That way a graph
// which is only edited, and never arranged, gets no layout file.
function dropEmptyLayout(graph: string): void {
  const file = layoutOf(graph);
  for (const [key, part] of entriesOf(fileValue(file))) {
    if (entriesOf(part).length === 0) change({ file, path: [key] }, undefined);
  }
  if (entriesOf(fileValue(file)).length === 0 && !useDisk.getState().stored.has(file)) discardDraft(file);
}

// Stores the positions of some cards on a canvas.
export function storePositions(graph: string, key: string, positions: Iterable<[string, Point]>): void {
  const location = childOf(canvasLocation(graph, key), "positions");
  const all = new Map(dictAt(valueAt(location)));
  for (const [id, point] of positions) all.set(id, pointValue(point));
  change(location, all);
}

// Forgets a canvas's stored positions, so that it is laid out automatically again.
export function dropPositions(graph: string, key: string): void {
  asUndoStep(() => {
    change(canvasLocation(graph, key), undefined);
    dropEmptyLayout(graph);
  });
}

// On a node canvas, a card's id is its path from the output card or from a loose node. These are the two prefixes.
export const [outputId, looseId] = ["out", "loose "];

// Forgets the stored positions of the cards in the subtree at `part`. Call it after an edit there, since card ids are
// paths, and may now refer to other nodes.
export function dropPositionsIn(canvas: JsonLocation, part: JsonLocation): void {
  const stored = canvasLocation(canvas.file, poseKey(canvas));
  const prefix = outputId + pointerOf(part.path.slice(canvas.path.length - 1));
  const isIn = (id: string): boolean =>
    isLayout(part.file) ? id.startsWith(looseId) : `${id}/`.startsWith(`${prefix}/`);
  const kept = [...dictAt(valueAt(stored), "positions")].filter(([id]) => !isIn(id));
  if (kept.length > 0) change(childOf(stored, "positions"), new Map(kept));
  else dropPositions(canvas.file, poseKey(canvas));
}

// Returns the locations of the loose nodes' entries that belong to one canvas.
export function looseOn(graph: string, key: string): JsonLocation[] {
  const list = { file: layoutOf(graph), path: ["loose"] };
  return listAt(valueAt(list)).flatMap((entry, i) => (textAt(entry, "canvas") === key ? [childOf(list, i)] : []));
}

// Adds a loose node to a canvas, and returns the node's location in the layout file.
export function addLoose(graph: string, key: string, node: Value, at: Point): JsonLocation {
  return childOf(
    append({ file: layoutOf(graph), path: ["loose"] }, dict({ canvas: key, at: pointValue(at), node })),
    "node",
  );
}

// Changes a canvas's key from `from` to `to`. It also updates the keys of the canvases nested in it, and their loose
// nodes.
export function renameCanvas(graph: string, from: string, to: string): void {
  const file = layoutOf(graph);
  const follow = (key: string): string => (`${key}, `.startsWith(`${from}, `) ? to + key.slice(from.length) : key);
  for (const key of keysAt(fileValue(file), "canvases")) renameKey({ file, path: ["canvases"] }, key, follow(key));
  listAt(fileValue(file), "loose").forEach((entry, i) =>
    change({ file, path: ["loose", i, "canvas"] }, follow(textAt(entry, "canvas"))),
  );
}

// Updates the layout file after a state of the machine has been renamed.
export function renameOnCanvas(machine: JsonLocation, from: string, to: string): void {
  const keyOf = (state: string): string => poseKey(childOf(machine, "machine", "states", state, "pose"));
  renameKey(childOf(canvasLocation(machine.file, machineKey(machine)), "positions"), from, to);
  renameCanvas(machine.file, keyOf(from), keyOf(to));
}
