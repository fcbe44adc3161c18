// Renaming a thing, and all that names it.
import { isRecordOf, shapeAt, visit, type Shape } from "../json/shape";
import { dictAt, entriesOf, keysAt, put, startsWith, textAt, type Path, type Value } from "../json/value";
import { rigFileOf } from "../project/checks";
import {
  above,
  change,
  fileValue,
  inside,
  lastKey,
  renameKey,
  rootOf,
  samePlace,
  shapeOf,
  step,
  useDocuments,
  valueAt,
} from "../project/documents";
import type { Place } from "../project/documents";
import { isGraph, isRig, layoutOf, resolve } from "../project/paths";
import { tell, useView } from "../view";
import { isName, namesIn, readingsIn, withName } from "./expressions";
import { machineKey, renameCanvas, renameOnCanvas } from "./layout";

// What the keys of a file's maps are to the fields that name them.
const kindsOfKeys = new Map([
  ["masks", "mask"],
  ["groups", "group"],
  ["sync_groups", "sync_group"],
  ["variations", "variation"],
  ["cues", "cue"],
]);

export const graphFiles = (): string[] => [...useDocuments.getState().documents.keys()].filter(isGraph);

// Every value inside that is a record of that name.
export function recordsIn(place: Place, name: string): Place[] {
  const found: Place[] = [];
  visit(
    valueAt(place),
    shapeOf(place),
    (_, shape, path) => void (isRecordOf(shape, name) && found.push(inside(place, ...path))),
  );
  return found;
}

// The texts that name things of that kind. States are a machine's own, so those of inner machines are left out.
export function mentions(value: Value | undefined, shape: Shape, kind: string): [Path, string][] {
  const found: [Path, string][] = [];
  visit(value, shape, (part, partShape, path) => {
    if (partShape.kind === "text" && partShape.names === kind) found.push([path, textAt(part)]);
    return !(kind === "state" && isRecordOf(partShape, "State"));
  });
  return found;
}

function followMentions(place: Place, kind: string, from: string, to: string): void {
  const paths = mentions(valueAt(place), shapeOf(place), kind).filter(([, name]) => name === from);
  change(
    place,
    paths.reduce((whole, [path]) => put(whole, path, to), valueAt(place)),
  );
}

export const childFileOf = (graphNode: Place, file = graphNode.file): string =>
  resolve(file, textAt(valueAt(graphNode), "path"));

function followLooseReadings(graph: string, from: string, to: string): void {
  const layout = rootOf(layoutOf(graph));
  for (const { path, text, hidden } of readingsIn(valueAt(layout), shapeOf(layout))) {
    if (!hidden.includes(from)) change(inside(layout, ...path), withName(text, from, to));
  }
}

// `owner` is the graph, node or group that gives the name.
function followReadings(owner: Place, from: string, to: string): void {
  if (!isName(to)) throw new Error(`'${to}' will not do in an expression: use letters, digits and _`);
  let value = valueAt(owner);
  const shape = shapeOf(owner);
  const taken = ["parameters", "values", "inputs"].flatMap((key) => keysAt(value, key));
  // These two see the name that this one hides.
  const isOuter = (path: Path): boolean =>
    isRecordOf(shape, "Node") ? startsWith(path, ["values", from]) : path[0] === "inputs";
  const readings = entriesOf(value).flatMap(([key, part]) => readingsIn(part, shapeAt(shape, key), [], [key]));
  const affected = readings.filter(
    ({ path, text, hidden }) => namesIn(text).includes(from) && !hidden.includes(from) && !isOuter(path),
  );
  if (taken.includes(to) || affected.some(({ hidden }) => hidden.includes(to)))
    throw new Error(`the name '${to}' is taken`);
  for (const { path, text } of affected) value = put(value, path, withName(text, from, to));
  change(owner, value);
  if (owner.path.length === 0) followLooseReadings(owner.file, from, to);

  const children = recordsIn(owner, "GraphNode").map((node) => childFileOf(node));
  const child = children.find((file) => keysAt(fileValue(file), "parameters").includes(from));
  if (child) tell(`${child} still has a parameter '${from}', which this no longer feeds. Rename it there too.`);
}

function followVariation(file: string, from: string, to: string): void {
  const users = graphFiles().flatMap((graph) => recordsIn(rootOf(graph), "GraphNode"));
  for (const user of users) {
    if (childFileOf(user) === file && textAt(valueAt(user), "variation") === from)
      change(inside(user, "variation"), to);
  }
  if (useView.getState().variation === from) useView.setState({ variation: to });
}

function followInput(group: Place, from: string, to: string): void {
  const uses = [group.file, layoutOf(group.file)].flatMap((file) => recordsIn(rootOf(file), "GroupNode"));
  for (const use of uses) {
    if (textAt(valueAt(use), "use") === lastKey(group)) renameKey(inside(use, "inputs"), from, to);
  }
}

// So that the page goes on showing what it did.
function followView(entry: Place, to: string): void {
  const { selection, mask, trail } = useView.getState();
  const isIn = ({ file, path }: Place): boolean => file === entry.file && startsWith(path, entry.path);
  const followed = <T extends Place>(place: T): T =>
    isIn(place) ? { ...place, path: place.path.with(entry.path.length - 1, to) } : place;
  useView.setState({
    selection: selection && followed(selection),
    mask: mask && followed(mask),
    trail: trail.map((crumb) => (samePlace(above(crumb), entry) ? { ...crumb, label: to } : crumb)).map(followed),
  });
}

// Of an entry of any map.
export function rename(entry: Place, to: string): void {
  const [map, owner, from] = [above(entry), above(entry, 2), lastKey(entry)];
  const [field, ownerShape] = [lastKey(map), shapeOf(owner)];
  if (to === "") throw new Error("a name cannot be empty");
  if (dictAt(valueAt(map)).has(to)) throw new Error(`the name '${to}' is taken`);
  step(() => {
    const givesNames = ["Graph", "Node", "Group"].some((name) => isRecordOf(ownerShape, name));
    const kind = owner.path.length === 0 ? kindsOfKeys.get(field) : undefined;
    if (givesNames && ["parameters", "values", "inputs"].includes(field)) followReadings(owner, from, to);
    if (isRecordOf(ownerShape, "Group") && field === "inputs") followInput(owner, from, to);
    if (isRecordOf(ownerShape, "MachineNode")) {
      if (to === "*" || to === "exit") throw new Error(`'${to}' has a meaning of its own in transitions`);
      followMentions(owner, "state", from, to);
      renameOnCanvas(above(owner), from, to);
    }
    if (kind) {
      const users = isRig(entry.file) ? graphFiles().filter((graph) => rigFileOf(graph) === entry.file) : [];
      const files = [entry.file, ...users];
      const layouts = files.filter(isGraph).map(layoutOf);
      for (const file of [...files, ...layouts]) followMentions(rootOf(file), kind, from, to);
      if (kind === "group") renameCanvas(entry.file, `group ${from}`, `group ${to}`);
      if (kind === "variation") followVariation(entry.file, from, to);
    }
    renameKey(map, from, to);
  });
  followView(entry, to);
}

export function renameMachine(node: Place, to: string): void {
  const from = machineKey(node);
  step(() => {
    change(inside(node, "machine", "name"), to || undefined);
    const machines = recordsIn(rootOf(node.file), "MachineNode").map((fields) => above(fields));
    const played = machines.filter(({ path }) => path[0] !== "variations");
    if (!played.some((each) => samePlace(each, node))) return;
    const namesakes = played.filter((each) => machineKey(each) === machineKey(node));
    if (namesakes.length > 1) throw new Error("another machine has that name");
    renameCanvas(node.file, from, machineKey(node));
  });
}

export const slotNames = (file: string): string[] =>
  recordsIn(inside(rootOf(file), "pose"), "SlotNode").map((slot) => textAt(valueAt(slot), "name"));

export const nodeIds = (file: string): string[] =>
  recordsIn(rootOf(file), "Node")
    .map((node) => textAt(valueAt(node), "id"))
    .filter(Boolean);

export function renameNode(node: Place, to: string): void {
  const from = textAt(valueAt(node), "id");
  if (nodeIds(node.file).includes(to)) throw new Error(`another node has the id '${to}'`);
  step(() => {
    change(inside(node, "id"), to || undefined);
    for (const variation of keysAt(fileValue(node.file), "variations")) {
      const nodes = { file: node.file, path: ["variations", variation, "nodes"] };
      if (!dictAt(valueAt(nodes)).has(from)) continue;
      if (to === "") throw new Error(`variation '${variation}' changes this node, so it needs an id`);
      renameKey(nodes, from, to);
    }
  });
}
