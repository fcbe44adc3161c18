// Making, moving and copying nodes.
import { isRecordOf, transform, visit, type Shape } from "../json/shape";
import { dict, keysAt, listAt, put, startsWith, textAt, unusedName, type Dict, type Value } from "../json/value";
import { nodeShape } from "../project/about";
import { useChecks } from "../project/checks";
import { above, change, fileValue, rootOf, shapeOf, step, valueAt, type Place } from "../project/documents";
import { isLayout, relative, resolve, stem } from "../project/paths";
import type { MenuItem } from "../widgets/Menu";
import { addLoose, dropPositionsIn, poseKey, type Point } from "./layout";
import { graphFiles, recordsIn } from "./names";
import { clipNode, kinds, newElement, plainName, shapeOfKind, wordsOf } from "./tree";

export const clipNames = (file: string): string[] =>
  useChecks
    .getState()
    .rigs.get(file)
    ?.clips.map(({ name }) => name) ?? [];

// The name that the runtime knows a record by, for the kinds whose names must differ within a file.
const claimedNames: [string, (record: Value | undefined) => string][] = [
  ["MachineNode", () => "main"],
  ["SlotNode", () => ""],
  ["GraphNode", (node) => stem(textAt(node, "path"))],
  ["GroupNode", (node) => textAt(node, "use")],
];

// The node as it can stand in that file, beside the one that it may be a copy of.
export function distinct(node: Value, file: string): Value {
  let result: Value | undefined = node;
  for (const [record, defaultOf] of claimedNames) {
    const nameOf = (each: Value | undefined): string => textAt(each, "name") || defaultOf(each);
    const taken = recordsIn(rootOf(file), record).map((place) => nameOf(valueAt(place)));
    visit(node, nodeShape, (part, shape, path) => {
      if (isRecordOf(shape, "Node")) result = put(result, [...path, "id"], undefined);
      if (!isRecordOf(shape, record)) return;
      const name = unusedName(nameOf(part), taken);
      taken.push(name);
      if (name !== nameOf(part)) result = put(result, [...path, "name"], name);
    });
  }
  return result;
}

// Its child graphs' paths lead from the other file to the same files.
export function carried(node: Value, from: string, to: string): Value {
  if (resolve(from, ".") === resolve(to, ".")) return node;
  const follow = (part: Value, shape: Shape): Value =>
    shape.kind === "text" && shape.names === "graph" ? relative(to, resolve(from, textAt(part))) : part;
  return transform(node, nodeShape, follow) ?? node;
}

function newNode(kind: string): Dict {
  const needed = new Map([
    ["machine", dict({ name: "main", initial: null, states: dict() })], // In the order that they are read in.
    ["slot", dict({ name: "slot" })],
  ]);
  return dict({ [kind]: needed.get(kind) ?? dict() });
}

// All that can be added to that file. `name` suits a state that plays it.
export function nodeMenu(file: string, add: (node: Value, name: string) => void): MenuItem[] {
  const item = (group: string, label: string, node: Value, hint?: string): MenuItem => {
    return { group, label, hint, run: () => add(distinct(node, file), plainName(stem(label))) };
  };
  const others = graphFiles().filter((other) => other !== file);
  return [
    ...kinds
      .filter((kind) => kind !== "clip")
      .map((kind) => item("Nodes", wordsOf(kind), newNode(kind), shapeOfKind(kind).description)),
    ...clipNames(file).map((clip) => item("Clips", clip, clipNode(clip))),
    ...keysAt(fileValue(file), "groups").map((use) => item("Groups", use, dict({ group: dict({ use }) }))),
    ...others.map((other) => item("Child graphs", other, dict({ graph: dict({ path: relative(file, other) }) }))),
  ];
}

const isLooseRoot = (node: Place): boolean => isLayout(node.file) && node.path.length === 3;

// Makes the list's element too, if the port is for one more.
export function plug(port: Place, node: Value): void {
  step(() => {
    const element = above(port);
    if (typeof element.path.at(-1) === "number" && valueAt(element) === undefined)
      change(element, newElement(listAt(valueAt(above(element))), shapeOf(element)));
    change(port, node);
  });
}

// These take the pose that the canvas ends in.

export function removeNode(canvas: Place, node: Place): void {
  const isInElement = !isLooseRoot(node) && typeof node.path.at(-2) === "number";
  step(() => {
    change(isLooseRoot(node) || isInElement ? above(node) : node, undefined);
    dropPositionsIn(canvas, isInElement ? above(node, 2) : node);
  });
}

// To the runtime a null field is a missing one, and it holds the input's place and comments for the next node.
function vacate(port: Place): void {
  change(port, shapeOf(above(port)).kind === "record" ? null : undefined);
}

export function unplug(canvas: Place, node: Place, at: Point): void {
  const value = valueAt(node);
  if (value === undefined || isLooseRoot(node)) return;
  step(() => {
    vacate(node);
    addLoose(canvas.file, poseKey(canvas), value, at);
    dropPositionsIn(canvas, node);
  });
}

// What the port had is left lying at `spare`.
export function connect(canvas: Place, node: Place, port: Place, spare: Point): void {
  const value = valueAt(node);
  if (value === undefined) return;
  if (node.file === port.file && startsWith(port.path, node.path)) {
    if (port.path.length === node.path.length) return;
    throw new Error("a node cannot be an input of itself");
  }
  step(() => {
    if (!isLooseRoot(node)) vacate(node);
    unplug(canvas, port, spare);
    plug(port, value);
    if (isLooseRoot(node)) change(above(node), undefined);
    dropPositionsIn(canvas, node);
  });
}
