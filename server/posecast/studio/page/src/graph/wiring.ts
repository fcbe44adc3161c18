// Makes, copies, connects and disconnects nodes. A parameter called `canvas` is the location of the root node of the
// canvas that is being edited.
//
// A *node canvas* is the diagram of a tree of nodes. A *port* is one input of a node. A *loose* node is on the canvas
// but not connected to its output, and is stored in the graph's layout file.
import { isRecordOf, transform, visit, type Shape } from "../json/shape";
import { dict, keysAt, listAt, put, startsWith, textAt, unusedName, type Dict, type Value } from "../json/value";
import { nodeShape } from "../project/about";
import { useChecks } from "../project/checks";
import {
  parentOf,
  change,
  fileValue,
  rootOf,
  shapeOf,
  asUndoStep,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { isLayout, relative, resolve, stem } from "../project/paths";
import type { MenuItem } from "../widgets/Menu";
import { addLoose, dropPositionsIn, poseKey, type Point } from "./layout";
import { graphFiles, recordsIn } from "./names";
import { clipNode, nodeKinds, newElement, snakeCase, shapeOfKind, labelOfKey } from "./tree";

// Returns the names of the clips in the rig of `file`, as of the last check.
export const clipNames = (file: string): string[] =>
  useChecks
    .getState()
    .rigs.get(file)
    ?.clips.map(({ name }) => name) ?? [];

// Lists the types of node whose names must be unique in a file, each with a function that gives its name when it has no
// `name` field.
const uniquelyNamed: [string, (record: Value | undefined) => string][] = [
  ["MachineNode", () => "main"],
  ["SlotNode", () => ""],
  ["GraphNode", (node) => stem(textAt(node, "path"))],
  ["GroupNode", (node) => textAt(node, "use")],
];

// Returns a copy of a node that can be added to a file: it has no ids, and its machines, slots, child graphs and uses
// of groups have names that the file does not have yet.
export function withUniqueNames(node: Value, file: string): Value {
  let result: Value | undefined = node;
  for (const [record, defaultOf] of uniquelyNamed) {
    const nameOf = (each: Value | undefined): string => textAt(each, "name") || defaultOf(each);
    const taken = recordsIn(rootOf(file), record).map((location) => nameOf(valueAt(location)));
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

// Returns a copy of `node` for moving from the file `from` to the file `to`. The relative paths of its child graphs are
// rewritten to refer to the same files.
export function withRebasedPaths(node: Value, from: string, to: string): Value {
  if (resolve(from, ".") === resolve(to, ".")) return node;
  const follow = (part: Value, shape: Shape): Value =>
    shape.kind === "text" && shape.names === "graph" ? relative(to, resolve(from, textAt(part))) : part;
  return transform(node, nodeShape, follow) ?? node;
}

// Makes an empty node of `kind`. A machine or a slot starts with a default name.
function newNode(kind: string): Dict {
  const needed = new Map([
    ["machine", dict({ name: "main", initial: null, states: dict() })], // The null keeps `initial` before `states`.
    ["slot", dict({ name: "slot" })],
  ]);
  return dict({ [kind]: needed.get(kind) ?? dict() });
}

// Returns a menu of all the nodes that can be added to a file. `add` gets the chosen node, and a name that suits a
// state which plays it.
export function nodeMenu(file: string, add: (node: Value, name: string) => void): MenuItem[] {
  const item = (group: string, label: string, node: Value, hint?: string): MenuItem => {
    return { group, label, hint, run: () => add(withUniqueNames(node, file), snakeCase(stem(label))) };
  };
  const others = graphFiles().filter((other) => other !== file);
  return [
    ...nodeKinds
      .filter((kind) => kind !== "clip")
      .map((kind) => item("Nodes", labelOfKey(kind), newNode(kind), shapeOfKind(kind).description)),
    ...clipNames(file).map((clip) => item("Clips", clip, clipNode(clip))),
    ...keysAt(fileValue(file), "groups").map((use) => item("Groups", use, dict({ group: dict({ use }) }))),
    ...others.map((other) => item("Child graphs", other, dict({ graph: dict({ path: relative(file, other) }) }))),
  ];
}

// Returns whether a node is itself a loose node, rather than an input of one.
const isLooseRoot = (node: JsonLocation): boolean => isLayout(node.file) && node.path.length === 3;

// Puts a node into an input. For the extra port at the end of a list, it first adds the element.
export function plug(port: JsonLocation, node: Value): void {
  asUndoStep(() => {
    const element = parentOf(port);
    if (typeof element.path.at(-1) === "number" && valueAt(element) === undefined)
      change(element, newElement(listAt(valueAt(parentOf(element))), shapeOf(element)));
    change(port, node);
  });
}

// Deletes a node. If the node is the pose of a list's element, such as a blend's point, that element goes too.
export function removeNode(canvas: JsonLocation, node: JsonLocation): void {
  const isInElement = !isLooseRoot(node) && typeof node.path.at(-2) === "number";
  asUndoStep(() => {
    change(isLooseRoot(node) || isInElement ? parentOf(node) : node, undefined);
    dropPositionsIn(canvas, isInElement ? parentOf(node, 2) : node);
  });
}

// Removes the node from `port`. A message's field is set to null, which the runtime treats as missing, so that the
// field keeps its position and its comments for the next node.
function vacate(port: JsonLocation): void {
  change(port, shapeOf(parentOf(port)).kind === "record" ? null : undefined);
}

// Disconnects a node, and leaves it loose on the canvas at the point `at`.
export function unplug(canvas: JsonLocation, node: JsonLocation, at: Point): void {
  const value = valueAt(node);
  if (value === undefined || isLooseRoot(node)) return;
  asUndoStep(() => {
    vacate(node);
    addLoose(canvas.file, poseKey(canvas), value, at);
    dropPositionsIn(canvas, node);
  });
}

// Moves a node into an input. The node that was in that input is left loose at the point `spare`.
export function connect(canvas: JsonLocation, node: JsonLocation, port: JsonLocation, spare: Point): void {
  const value = valueAt(node);
  if (value === undefined) return;
  if (node.file === port.file && startsWith(port.path, node.path)) {
    if (port.path.length === node.path.length) return;
    throw new Error("a node cannot be an input of itself");
  }
  asUndoStep(() => {
    if (!isLooseRoot(node)) vacate(node);
    unplug(canvas, port, spare);
    plug(port, value);
    if (isLooseRoot(node)) change(parentOf(node), undefined);
    dropPositionsIn(canvas, node);
  });
}
