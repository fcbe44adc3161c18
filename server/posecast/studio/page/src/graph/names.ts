// Renames things in graphs and rigs, and updates everything that refers to them by name.
//
// A *record* is a JSON object whose type is a proto message, and a *shape* is a value's type in the schema.
import { isRecordOf, shapeAt, visit, type Shape } from "../json/shape";
import { dictAt, entriesOf, keysAt, put, startsWith, textAt, type Path, type Value } from "../json/value";
import { rigFileOf } from "../project/checks";
import {
  parentOf,
  change,
  fileValue,
  childOf,
  lastKey,
  renameKey,
  rootOf,
  sameLocation,
  shapeOf,
  asUndoStep,
  useDocuments,
  valueAt,
} from "../project/documents";
import type { JsonLocation } from "../project/documents";
import { isGraph, isRig, layoutOf, resolve } from "../project/paths";
import { showNotice, useView } from "../project/view";
import { isName, namesIn, expressionsIn, replaceName } from "./expressions";
import { machineKey, renameCanvas, renameOnCanvas } from "./layout";

// Maps a top-level section of a file to the kind of thing that it declares. The schema marks each field that refers to
// such a thing with the same kind, in `names`.
const kindsOfKeys = new Map([
  ["masks", "mask"],
  ["groups", "group"],
  ["sync_groups", "sync_group"],
  ["variations", "variation"],
  ["cues", "cue"],
  ["sockets", "socket"],
]);

// Returns the names of all the graph files in the project.
export const graphFiles = (): string[] => [...useDocuments.getState().documents.keys()].filter(isGraph);

// Returns the location of every record of the type `name`, such as "Node", at or inside `location`.
export function recordsIn(location: JsonLocation, name: string): JsonLocation[] {
  const found: JsonLocation[] = [];
  visit(
    valueAt(location),
    shapeOf(location),
    (_, shape, path) => void (isRecordOf(shape, name) && found.push(childOf(location, ...path))),
  );
  return found;
}

// Returns the path and the text of every reference inside `value` to a thing of `kind`, such as "mask". A state's name
// only has meaning in its own machine, so the search for states does not go into inner machines.
export function referencesIn(value: Value | undefined, shape: Shape, kind: string): [Path, string][] {
  const found: [Path, string][] = [];
  visit(value, shape, (part, partShape, path) => {
    if (partShape.kind === "text" && partShape.names === kind) found.push([path, textAt(part)]);
    return !(kind === "state" && isRecordOf(partShape, "State"));
  });
  return found;
}

// Inside `location`, changes every reference to the thing of `kind` named `from`, so that it names `to`.
function renameReferences(location: JsonLocation, kind: string, from: string, to: string): void {
  const paths = referencesIn(valueAt(location), shapeOf(location), kind).filter(([, name]) => name === from);
  change(
    location,
    paths.reduce((whole, [path]) => put(whole, path, to), valueAt(location)),
  );
}

// Returns the file that a `graph` node plays, given the location of the node's fields.
export const childFileOf = (graphNode: JsonLocation, file = graphNode.file): string =>
  resolve(file, textAt(valueAt(graphNode), "path"));

// Renames a parameter or a value in the expressions of a graph's loose (unconnected) nodes, which are stored in its
// layout file.
function renameInLooseNodes(graph: string, from: string, to: string): void {
  const layout = rootOf(layoutOf(graph));
  for (const { path, text, hidden } of expressionsIn(valueAt(layout), shapeOf(layout))) {
    if (!hidden.includes(from)) change(childOf(layout, ...path), replaceName(text, from, to));
  }
}

// Renames a parameter, a value or an input in the expressions that read it. `owner` is the graph, node or group that
// declares the name. Throws if the new name is not valid, or is taken.
function renameInExpressions(owner: JsonLocation, from: string, to: string): void {
  if (!isName(to)) throw new Error(`'${to}' will not do in an expression: use letters, digits and _`);
  let value = valueAt(owner);
  const shape = shapeOf(owner);
  const taken = ["parameters", "values", "inputs"].flatMap((key) => keysAt(value, key));
  // A value's own expression, and the default of a group's input, read the outer name that `from` shadows.
  const isOuter = (path: Path): boolean =>
    isRecordOf(shape, "Node") ? startsWith(path, ["values", from]) : path[0] === "inputs";
  const expressions = entriesOf(value).flatMap(([key, part]) => expressionsIn(part, shapeAt(shape, key), [], [key]));
  const affected = expressions.filter(
    ({ path, text, hidden }) => namesIn(text).includes(from) && !hidden.includes(from) && !isOuter(path),
  );
  if (taken.includes(to) || affected.some(({ hidden }) => hidden.includes(to)))
    throw new Error(`the name '${to}' is taken`);
  for (const { path, text } of affected) value = put(value, path, replaceName(text, from, to));
  change(owner, value);
  if (owner.path.length === 0) renameInLooseNodes(owner.file, from, to);

  const children = recordsIn(owner, "GraphNode").map((node) => childFileOf(node));
  const child = children.find((file) => keysAt(fileValue(file), "parameters").includes(from));
  if (child) showNotice(`${child} still has a parameter '${from}', which this no longer feeds. Rename it there too.`);
}

// Renames a variation in every `graph` node that plays it, and in the preview.
function renameVariationUses(file: string, from: string, to: string): void {
  const users = graphFiles().flatMap((graph) => recordsIn(rootOf(graph), "GraphNode"));
  for (const user of users) {
    if (childFileOf(user) === file && textAt(valueAt(user), "variation") === from)
      change(childOf(user, "variation"), to);
  }
  if (useView.getState().variation === from) useView.setState({ variation: to });
}

// Renames a group's input in every use of that group.
function renameGroupInput(group: JsonLocation, from: string, to: string): void {
  const uses = [group.file, layoutOf(group.file)].flatMap((file) => recordsIn(rootOf(file), "GroupNode"));
  for (const use of uses) {
    if (textAt(valueAt(use), "use") === lastKey(group)) renameKey(childOf(use, "inputs"), from, to);
  }
}

// Updates the selection and the breadcrumbs after `entry` has been renamed to `to`, so that the page goes on showing
// the same things.
function renameInView(entry: JsonLocation, to: string): void {
  const { selection, mask, breadcrumbs } = useView.getState();
  const isIn = ({ file, path }: JsonLocation): boolean => file === entry.file && startsWith(path, entry.path);
  const followed = <T extends JsonLocation>(location: T): T =>
    isIn(location) ? { ...location, path: location.path.with(entry.path.length - 1, to) } : location;
  useView.setState({
    selection: selection && followed(selection),
    mask: mask && followed(mask),
    breadcrumbs: breadcrumbs
      .map((crumb) => (sameLocation(parentOf(crumb), entry) ? { ...crumb, label: to } : crumb))
      .map(followed),
  });
}

// Renames an entry of any map, such as a parameter or a state, with all the references to it. Throws if the name cannot
// be used.
export function rename(entry: JsonLocation, to: string): void {
  const [map, owner, from] = [parentOf(entry), parentOf(entry, 2), lastKey(entry)];
  const [field, ownerShape] = [lastKey(map), shapeOf(owner)];
  if (to === "") throw new Error("a name cannot be empty");
  if (dictAt(valueAt(map)).has(to)) throw new Error(`the name '${to}' is taken`);
  asUndoStep(() => {
    const givesNames = ["Graph", "Node", "Group"].some((name) => isRecordOf(ownerShape, name));
    const kind = owner.path.length === 0 ? kindsOfKeys.get(field) : undefined;
    if (givesNames && ["parameters", "values", "inputs"].includes(field)) renameInExpressions(owner, from, to);
    if (isRecordOf(ownerShape, "Group") && field === "inputs") renameGroupInput(owner, from, to);
    if (isRecordOf(ownerShape, "MachineNode")) {
      if (to === "*" || to === "exit") throw new Error(`'${to}' has a meaning of its own in transitions`);
      renameReferences(owner, "state", from, to);
      renameOnCanvas(parentOf(owner), from, to);
    }
    if (kind) {
      const users = isRig(entry.file) ? graphFiles().filter((graph) => rigFileOf(graph) === entry.file) : [];
      const files = [entry.file, ...users];
      const layouts = files.filter(isGraph).map(layoutOf);
      for (const file of [...files, ...layouts]) renameReferences(rootOf(file), kind, from, to);
      if (kind === "group") renameCanvas(entry.file, `group ${from}`, `group ${to}`);
      if (kind === "variation") renameVariationUses(entry.file, from, to);
    }
    renameKey(map, from, to);
  });
  renameInView(entry, to);
}

// Renames the machine at `node`, and updates its entries in the layout file. Throws if another machine is named `to`.
export function renameMachine(node: JsonLocation, to: string): void {
  const from = machineKey(node);
  asUndoStep(() => {
    change(childOf(node, "machine", "name"), to || undefined);
    const machines = recordsIn(rootOf(node.file), "MachineNode").map((fields) => parentOf(fields));
    const played = machines.filter(({ path }) => path[0] !== "variations");
    if (!played.some((each) => sameLocation(each, node))) return;
    const namesakes = played.filter((each) => machineKey(each) === machineKey(node));
    if (namesakes.length > 1) throw new Error("another machine has that name");
    renameCanvas(node.file, from, machineKey(node));
  });
}

// Returns the names of the slots in the graph `file`.
export const slotNames = (file: string): string[] =>
  recordsIn(childOf(rootOf(file), "pose"), "SlotNode").map((slot) => textAt(valueAt(slot), "name"));

// Returns the ids of the nodes in `file` that have one. Variations refer to nodes by these ids.
export const nodeIds = (file: string): string[] =>
  recordsIn(rootOf(file), "Node")
    .map((node) => textAt(valueAt(node), "id"))
    .filter(Boolean);

// Changes a node's id to `to`, and updates the variations that override the node. Throws if another node has that id.
export function renameNode(node: JsonLocation, to: string): void {
  const from = textAt(valueAt(node), "id");
  if (nodeIds(node.file).includes(to)) throw new Error(`another node has the id '${to}'`);
  asUndoStep(() => {
    change(childOf(node, "id"), to || undefined);
    for (const variation of keysAt(fileValue(node.file), "variations")) {
      const nodes = { file: node.file, path: ["variations", variation, "nodes"] };
      if (!dictAt(valueAt(nodes)).has(from)) continue;
      if (to === "") throw new Error(`variation '${variation}' changes this node, so it needs an id`);
      renameKey(nodes, from, to);
    }
  });
}
