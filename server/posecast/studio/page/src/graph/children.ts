// Extracts a part of a graph into a child graph's file, and gives a parent the parameters that its child needs.
import { ownMember } from "../api";
import { shapeAt, visit, type Shape } from "../json/shape";
import { at, dict, dictAt, keysAt, textAt, type Dict, type Value } from "../json/value";
import { graphShape, nodeShape } from "../project/about";
import { useChecks } from "../project/checks";
import {
  parentOf,
  change,
  fileValue,
  childOf,
  rootOf,
  asUndoStep,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { fileName, graphSuffix, isLayout, resolve, stem } from "../project/paths";
import { unusedFile } from "../project/starters";
import { showNotice } from "../project/view";
import { freeNames, namesIn } from "./expressions";
import { childFileOf, referencesIn } from "./names";
import { isNode, kindOf, localNames } from "./tree";
import { withUniqueNames } from "./wiring";

// A piece of a graph's JSON, with its shape (its type in the schema).
type Part = [Value | undefined, Shape];

// Returns the names of one kind of thing, such as "group", that the parts refer to. Each name comes once.
const namesReferencedBy = (parts: Part[], kind: string): string[] => [
  ...new Set(parts.flatMap(([value, shape]) => referencesIn(value, shape, kind).map(([, name]) => name))),
];

// Returns every pose node in `parts`, at any depth.
function nodesIn(parts: Part[]): Value[] {
  const nodes: Value[] = [];
  for (const [value, shape] of parts)
    visit(value, shape, (part, partShape) => void (isNode(partShape) && nodes.push(part)));
  return nodes;
}

// Returns everything that a child graph needs in order to play `node`: the node, followed by every group and sync group
// of `graph` that it uses, directly or through another group.
function partsOf(node: Value | undefined, graph: Value | undefined): Part[] {
  const parts: Part[] = [[node, nodeShape]];
  for (const part of parts) {
    for (const [kind, key] of [
      ["group", "groups"],
      ["sync_group", "sync_groups"],
    ] as const) {
      const more = namesReferencedBy([part], kind).map((name): Part => [
        at(graph, key, name),
        shapeAt(graphShape, key, name),
      ]);
      parts.push(...more.filter(([value]) => !parts.some(([known]) => known === value)));
    }
  }
  return parts;
}

// Returns whether `name` is a trigger of `graph`, or a value that reads a trigger, directly or through other values.
function readsTrigger(graph: Value | undefined, name: string, seen = new Set<string>()): boolean {
  if (seen.has(name)) return false;
  seen.add(name);
  const isTrigger = textAt(graph, "parameters", name, "type") === "trigger";
  return isTrigger || namesIn(textAt(graph, "values", name)).some((other) => readsTrigger(graph, other, seen));
}

// Returns the names that the parts' expressions read from outside those parts.
const namesReadBy = (parts: Part[]): string[] => [
  ...new Set(parts.flatMap(([value, shape]) => freeNames(value, shape))),
];

// Returns the reason why extracting the node at `location` into a child graph would change its behaviour, or undefined
// if it is safe. `parts` comes from partsOf.
function whyNotExtractable(location: JsonLocation, parts: Part[]): string | undefined {
  const graph = fileValue(location.file);
  const nodes = nodesIn(parts);
  if (isLayout(location.file)) return "it is not connected";
  if (useChecks.getState().problems.some(({ isError }) => isError)) return "the graph has errors";
  const slot = nodes.find((node) => kindOf(node) === "slot");
  if (slot) return `it has the slot '${textAt(slot, "slot", "name")}', and only the main graph's slots can be filled`;
  const [input] = namesReferencedBy(parts.slice(0, 1), "pose");
  if (input !== undefined) return `it plays its group's pose '${input}', and a child graph is given no poses`;

  for (const [variation, changes] of dictAt(graph, "variations")) {
    const id = nodes.map((node) => textAt(node, "id")).find((each) => dictAt(changes, "nodes").has(each));
    if (id) return `variation '${variation}' changes its node '${id}', and cannot reach into a child graph`;
  }
  const followers = (among: Value[], name: string): number =>
    among.filter((node) => textAt(node, "sync_group") === name).length;
  const all = nodesIn([[graph, graphShape]]);
  const shared = namesReferencedBy(parts, "sync_group").find((name) => followers(all, name) > followers(nodes, name));
  if (shared !== undefined) return `it shares the sync group '${shared}' with nodes outside it`;

  const local = namesReadBy(parts.slice(0, 1)).find((name) => localNames(parentOf(location)).includes(name));
  if (local !== undefined)
    return `it reads '${local}', which a node or a group around it gives; extract that node, or make it one of the graph's values`;
  const hiding = namesReadBy(parts).find(
    (name) => at(graph, "values", name) !== undefined && readsTrigger(graph, name),
  );
  if (hiding !== undefined)
    return `it reads the value '${hiding}', which has a trigger in it that a child graph could not use up`;
  return undefined;
}

// Moves the node at `location` into a new graph file that is named after `name`, and replaces it with a `graph` node
// that plays the file. Throws if that would change its behaviour.
export function extract(location: JsonLocation, name: string): void {
  const [graph, pose] = [fileValue(location.file), valueAt(location)];
  const parts = partsOf(pose, graph);
  const obstacle = whyNotExtractable(location, parts);
  if (obstacle !== undefined) throw new Error(`This cannot become a child graph: ${obstacle}.`);

  // Copies the entries `names` from the graph's section `key`, or returns undefined if there are none.
  const some = (key: string, names: string[], of = (each: string) => at(graph, key, each)): Dict | undefined => {
    const members = new Map(
      names.flatMap((each) => (of(each) === undefined ? [] : [[each, of(each) ?? null] as const])),
    );
    return members.size > 0 ? members : undefined;
  };
  // The graph's values stay in the parent, and feed parameters of the same names in the child.
  const parameterFor = (each: string): Value | undefined => {
    const type = ownMember(useChecks.getState().types.get(location.file), each);
    return at(graph, "parameters", each) ?? (type && dict({ type }));
  };
  const choosesMask = nodesIn(parts).some((node) => kindOf(node) === "layers");
  const child = dict({
    rig: at(graph, "rig"),
    parameters: some("parameters", [...namesReadBy(parts), ...inheritedBy(parts, location.file)], parameterFor),
    masks: choosesMask ? at(graph, "masks") : undefined,
    sync_groups: some("sync_groups", namesReferencedBy(parts, "sync_group")),
    groups: some("groups", namesReferencedBy(parts, "group")),
    pose,
  });
  const file = unusedFile(location.file, name.replace(/[^\p{L}\p{N}_-]+/gu, "_"), graphSuffix);
  asUndoStep(() => {
    change(rootOf(file), child);
    change(location, withUniqueNames(dict({ graph: dict({ path: fileName(file) }) }), location.file));
  });
  showNotice(
    `It is now ${file}. To game code, its machines and layers are ${textAt(valueAt(location), "graph", "name") || stem(file)}/…`,
  );
}

// Returns the parameters of the child graphs that the parts play. A parameter never skips a level, so the new child
// must have these too, to pass them on.
function inheritedBy(parts: Part[], file: string): string[] {
  return namesReferencedBy(parts, "graph").flatMap((path) => keysAt(fileValue(resolve(file, path)), "parameters"));
}

// Returns the name and the declaration of each *unfed* parameter of the child graph that `node` plays. A child's
// parameter is fed by the parent's parameter or value of the same name, so it is unfed if there is none.
function unfedParameters(node: JsonLocation): [string, Value][] {
  const graph = fileValue(node.file);
  const fed = [...keysAt(graph, "parameters"), ...keysAt(graph, "values"), ...localNames(node)];
  return [...dictAt(fileValue(childFileOf(childOf(node, "graph"))), "parameters")].filter(
    ([name]) => !fed.includes(name),
  );
}

// Declares in the parent graph each parameter of the child graph at `node` that the parent does not supply yet.
export function addChildsParameters(node: JsonLocation): void {
  const unfed = unfedParameters(node);
  asUndoStep(() =>
    unfed.forEach(([name, parameter]) => change({ file: node.file, path: ["parameters", name] }, parameter)),
  );
  showNotice(
    unfed.length > 0
      ? `Added ${unfed.map(([name]) => name).join(", ")}.`
      : "This graph has all of the child's parameters.",
  );
}
