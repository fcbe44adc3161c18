// NAME.layout.json: where things have been dragged to, and the nodes that nothing is connected to.
import { dict, dictAt, entriesOf, keysAt, listAt, numberAt, pointerOf, textAt, type Value } from "../json/value";
import { useDisk } from "../project/disk";
import {
  above,
  append,
  change,
  fileValue,
  forget,
  inside,
  lastKey,
  renameKey,
  step,
  valueAt,
  type Place,
} from "../project/documents";
import { isLayout, layoutOf } from "../project/paths";
import { machineName } from "./tree";

export interface Point {
  x: number;
  y: number;
}

// Of a machine's node. Keys are made of names, so that they hold while lists are reordered.
export function machineKey(node: Place): string {
  return `${node.path[0] === "groups" ? `group ${node.path[1]}, ` : ""}machine ${machineName(valueAt(node))}`;
}

// Of the pose of a file, a group or a state.
export function poseKey(pose: Place): string {
  if (pose.path.length === 1) return "pose";
  const owner = lastKey(above(pose));
  return pose.path.length === 3 ? `group ${owner}` : `${machineKey(above(pose, 4))}, state ${owner}`;
}

export const pointOf = (value: Value | undefined): Point => ({
  x: numberAt(value, 0) ?? 0,
  y: numberAt(value, 1) ?? 0,
});
export const pointValue = ({ x, y }: Point): Value => [Math.round(x), Math.round(y)];
export const canvasPlace = (graph: string, key: string): Place => ({ file: layoutOf(graph), path: ["canvases", key] });

export function positionsIn(canvas: Value | undefined): Map<string, Point> {
  return new Map([...dictAt(canvas, "positions")].map(([id, value]) => [id, pointOf(value)]));
}

// So that a graph which is only edited, and never arranged, gets no layout file.
function dropEmptyLayout(graph: string): void {
  const file = layoutOf(graph);
  for (const [key, part] of entriesOf(fileValue(file))) {
    if (entriesOf(part).length === 0) change({ file, path: [key] }, undefined);
  }
  if (entriesOf(fileValue(file)).length === 0 && !useDisk.getState().stored.has(file)) forget(file);
}

export function keepPositions(graph: string, key: string, positions: Iterable<[string, Point]>): void {
  const place = inside(canvasPlace(graph, key), "positions");
  const all = new Map(dictAt(valueAt(place)));
  for (const [id, point] of positions) all.set(id, pointValue(point));
  change(place, all);
}

export function dropPositions(graph: string, key: string): void {
  step(() => {
    change(canvasPlace(graph, key), undefined);
    dropEmptyLayout(graph);
  });
}

// On a node canvas, a card's id is its way from the output or from a loose node.
export const [outputId, looseId] = ["out", "loose "];

// For a part of the canvas's tree whose cards are no longer those that were dragged.
export function dropPositionsIn(canvas: Place, part: Place): void {
  const own = canvasPlace(canvas.file, poseKey(canvas));
  const way = outputId + pointerOf(part.path.slice(canvas.path.length - 1));
  const isIn = (id: string): boolean => (isLayout(part.file) ? id.startsWith(looseId) : `${id}/`.startsWith(`${way}/`));
  const kept = [...dictAt(valueAt(own), "positions")].filter(([id]) => !isIn(id));
  if (kept.length > 0) change(inside(own, "positions"), new Map(kept));
  else dropPositions(canvas.file, poseKey(canvas));
}

// The entries of `loose` that are on that canvas.
export function looseOn(graph: string, key: string): Place[] {
  const list = { file: layoutOf(graph), path: ["loose"] };
  return listAt(valueAt(list)).flatMap((entry, i) => (textAt(entry, "canvas") === key ? [inside(list, i)] : []));
}

// Returns where the node is.
export function addLoose(graph: string, key: string, node: Value, at: Point): Place {
  return inside(
    append({ file: layoutOf(graph), path: ["loose"] }, dict({ canvas: key, at: pointValue(at), node })),
    "node",
  );
}

// With the canvases inside it, whose keys start with its own.
export function renameCanvas(graph: string, from: string, to: string): void {
  const file = layoutOf(graph);
  const follow = (key: string): string => (`${key}, `.startsWith(`${from}, `) ? to + key.slice(from.length) : key);
  for (const key of keysAt(fileValue(file), "canvases")) renameKey({ file, path: ["canvases"] }, key, follow(key));
  listAt(fileValue(file), "loose").forEach((entry, i) =>
    change({ file, path: ["loose", i, "canvas"] }, follow(textAt(entry, "canvas"))),
  );
}

export function renameOnCanvas(machine: Place, from: string, to: string): void {
  const keyOf = (state: string): string => poseKey(inside(machine, "machine", "states", state, "pose"));
  renameKey(inside(canvasPlace(machine.file, machineKey(machine)), "positions"), from, to);
  renameCanvas(machine.file, keyOf(from), keyOf(to));
}
