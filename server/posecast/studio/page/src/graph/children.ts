// Moving a part of a graph to a file of its own, and feeding a child's parameters.
import { own } from "../api";
import { shapeAt, visit, type Shape } from "../json/shape";
import { at, dict, dictAt, keysAt, textAt, type Dict, type Value } from "../json/value";
import { graphShape, nodeShape } from "../project/about";
import { useChecks } from "../project/checks";
import { above, change, fileValue, inside, rootOf, step, valueAt, type Place } from "../project/documents";
import { fileName, graphSuffix, isLayout, resolve, stem } from "../project/paths";
import { unusedFile } from "../project/starters";
import { tell } from "../view";
import { freeNames, namesIn } from "./expressions";
import { childFileOf, mentions } from "./names";
import { isNode, kindOf, localNames } from "./tree";
import { distinct } from "./wiring";

type Part = [Value | undefined, Shape];

const named = (parts: Part[], kind: string): string[] => [
  ...new Set(parts.flatMap(([value, shape]) => mentions(value, shape, kind).map(([, name]) => name))),
];

function nodesIn(parts: Part[]): Value[] {
  const nodes: Value[] = [];
  for (const [value, shape] of parts)
    visit(value, shape, (part, partShape) => void (isNode(partShape) && nodes.push(part)));
  return nodes;
}

// The node, and the groups and sync groups that it needs.
function partsOf(node: Value | undefined, graph: Value | undefined): Part[] {
  const parts: Part[] = [[node, nodeShape]];
  for (const part of parts) {
    for (const [kind, key] of [
      ["group", "groups"],
      ["sync_group", "sync_groups"],
    ] as const) {
      const more = named([part], kind).map((name): Part => [at(graph, key, name), shapeAt(graphShape, key, name)]);
      parts.push(...more.filter(([value]) => !parts.some(([known]) => known === value)));
    }
  }
  return parts;
}

function readsTrigger(graph: Value | undefined, name: string, seen = new Set<string>()): boolean {
  if (seen.has(name)) return false;
  seen.add(name);
  const isTrigger = textAt(graph, "parameters", name, "type") === "trigger";
  return isTrigger || namesIn(textAt(graph, "values", name)).some((other) => readsTrigger(graph, other, seen));
}

const readBy = (parts: Part[]): string[] => [...new Set(parts.flatMap(([value, shape]) => freeNames(value, shape)))];

// Why it would not play the same as a child, or nothing.
function obstacleTo(place: Place, parts: Part[]): string | undefined {
  const graph = fileValue(place.file);
  const nodes = nodesIn(parts);
  if (isLayout(place.file)) return "it is not connected";
  if (useChecks.getState().problems.some(({ isError }) => isError)) return "the graph has errors";
  const slot = nodes.find((node) => kindOf(node) === "slot");
  if (slot) return `it has the slot '${textAt(slot, "slot", "name")}', and only the main graph's slots can be filled`;
  const [input] = named(parts.slice(0, 1), "pose");
  if (input !== undefined) return `it plays its group's pose '${input}', and a child graph is given no poses`;

  for (const [variation, changes] of dictAt(graph, "variations")) {
    const id = nodes.map((node) => textAt(node, "id")).find((each) => dictAt(changes, "nodes").has(each));
    if (id) return `variation '${variation}' changes its node '${id}', and cannot reach into a child graph`;
  }
  const followers = (among: Value[], name: string): number =>
    among.filter((node) => textAt(node, "sync_group") === name).length;
  const all = nodesIn([[graph, graphShape]]);
  const shared = named(parts, "sync_group").find((name) => followers(all, name) > followers(nodes, name));
  if (shared !== undefined) return `it shares the sync group '${shared}' with nodes outside it`;

  const local = readBy(parts.slice(0, 1)).find((name) => localNames(above(place)).includes(name));
  if (local !== undefined)
    return `it reads '${local}', which a node or a group around it gives; extract that node, or make it one of the graph's values`;
  const hiding = readBy(parts).find((name) => at(graph, "values", name) !== undefined && readsTrigger(graph, name));
  if (hiding !== undefined)
    return `it reads the value '${hiding}', which has a trigger in it that a child graph could not use up`;
  return undefined;
}

export function extract(place: Place, name: string): void {
  const [graph, pose] = [fileValue(place.file), valueAt(place)];
  const parts = partsOf(pose, graph);
  const obstacle = obstacleTo(place, parts);
  if (obstacle !== undefined) throw new Error(`This cannot become a child graph: ${obstacle}.`);

  const some = (key: string, names: string[], of = (each: string) => at(graph, key, each)): Dict | undefined => {
    const members = new Map(
      names.flatMap((each) => (of(each) === undefined ? [] : [[each, of(each) ?? null] as const])),
    );
    return members.size > 0 ? members : undefined;
  };
  // The graph's values stay where they are, and feed parameters of the same names.
  const parameterFor = (each: string): Value | undefined => {
    const type = own(useChecks.getState().types.get(place.file), each);
    return at(graph, "parameters", each) ?? (type && dict({ type }));
  };
  const choosesMask = nodesIn(parts).some((node) => kindOf(node) === "layers");
  const child = dict({
    rig: at(graph, "rig"),
    parameters: some("parameters", [...readBy(parts), ...inheritedBy(parts, place.file)], parameterFor),
    masks: choosesMask ? at(graph, "masks") : undefined,
    sync_groups: some("sync_groups", named(parts, "sync_group")),
    groups: some("groups", named(parts, "group")),
    pose,
  });
  const file = unusedFile(place.file, name.replace(/[^\p{L}\p{N}_-]+/gu, "_"), graphSuffix);
  step(() => {
    change(rootOf(file), child);
    change(place, distinct(dict({ graph: dict({ path: fileName(file) }) }), place.file));
  });
  tell(
    `It is now ${file}. To game code, its machines and layers are ${textAt(valueAt(place), "graph", "name") || stem(file)}/…`,
  );
}

// Nothing skips a level, so a new child must pass these on to its own.
function inheritedBy(parts: Part[], file: string): string[] {
  return named(parts, "graph").flatMap((path) => keysAt(fileValue(resolve(file, path)), "parameters"));
}

// Those that nothing feeds yet.
export function unfedParameters(node: Place): [string, Value][] {
  const graph = fileValue(node.file);
  const fed = [...keysAt(graph, "parameters"), ...keysAt(graph, "values"), ...localNames(node)];
  return [...dictAt(fileValue(childFileOf(inside(node, "graph"))), "parameters")].filter(
    ([name]) => !fed.includes(name),
  );
}

export function addChildsParameters(node: Place): void {
  const unfed = unfedParameters(node);
  step(() => unfed.forEach(([name, parameter]) => change({ file: node.file, path: ["parameters", name] }, parameter)));
  tell(
    unfed.length > 0
      ? `Added ${unfed.map(([name]) => name).join(", ")}.`
      : "This graph has all of the child's parameters.",
  );
}
