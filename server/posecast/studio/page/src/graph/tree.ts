// Describes any kind of node from the schema: its title, its fields and its inputs. So a new kind of node needs no code
// in the studio.
//
// A *card* is a node's box in the diagram, a *shape* is a value's type in the schema, and a *record* is a JSON object
// whose type is a proto message.
import { isRecordOf, shapeAt, type RecordShape, type Shape } from "../json/shape";
import {
  at,
  dict,
  dictAt,
  isContainer,
  isList,
  keysAt,
  listAt,
  numberAt,
  textAt,
  textsAt,
  unusedName,
} from "../json/value";
import type { Dict, List, Path, Value } from "../json/value";
import { nodeShape } from "../project/about";
import { fileValue, shapeOf, valueAt, type JsonLocation } from "../project/documents";

// One input of a node, into which a pose can be plugged.
export interface Port {
  path: Path; // The path from the node to the input's pose.
  label: string;
  isNew?: boolean; // True for the extra port at the end of a list, which adds an element to that list.
}

// The keys of all the kinds of node, such as "clip" and "blend".
export const nodeKinds = nodeShape.oneofs.get("kind") ?? [];
export const isNode = (shape: Shape): boolean => isRecordOf(shape, "Node");
// Returns a node's kind, such as "clip", or the empty string if it has none.
export const kindOf = (node: Value | undefined): string => nodeKinds.find((kind) => at(node, kind) !== undefined) ?? "";
// Returns the shape of the fields that are specific to nodes of `kind`.
export const shapeOfKind = (kind: string): RecordShape => shapeAt(nodeShape, kind) as RecordShape;
// Makes a node that plays the clip `name`.
export const clipNode = (name: string): Dict => dict({ clip: dict({ name }) });
export const machineName = (node: Value | undefined): string => textAt(node, "machine", "name") || "main";

// Turns a key such as "two_bone_ik" into a label such as "Two bone IK".
export function labelOfKey(key: string): string {
  const words = key.replaceAll("_", " ").replace(/\b(ik|id|\dd)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

// Turns a title into lower case with underscores, as the names of states and ids are usually written.
export const snakeCase = (title: string): string => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");

// Returns a value's contents as one short line, without keys or brackets.
export function briefText(value: Value | undefined): string {
  if (isList(value)) return value.map(briefText).join(", ");
  return isContainer(value) ? briefText([...value.values()]) : String(value ?? "");
}

// Returns the title of a node's card: the name of its clip, machine, group or file, or else its kind.
export function titleOf(node: Value | undefined): string {
  const kind = kindOf(node);
  const own = ["name", "clip", "use", "path"].map((key) => textAt(node, kind, key)).find(Boolean);
  return kind === "machine" ? machineName(node) : (own?.replace(/\.graph\.json$/i, "") ?? labelOfKey(kind));
}

// For a list whose elements each hold a pose, such as a blend's points, returns the key of that pose.
export function poseKeyIn(shape: Shape): string | undefined {
  const fields = shape.kind === "list" && shape.of.kind === "record" ? [...shape.of.fields] : [];
  return fields.find(([, field]) => isNode(field.shape))?.[0];
}

// Returns a label for an element of a list: its name, position or condition, or else its number.
export function labelOfElement(element: Value, index: number): string {
  const key = ["name", "at", "is", "when"].find((each) => at(element, each) !== undefined);
  return key ? `${key === "name" ? "" : key + " "}${briefText(at(element, key))}` : `${index + 1}`;
}

// Returns a node's inputs. A `group` node's inputs are the poses that its group declares in `graphFile`.
export function portsOf(node: Value | undefined, graphFile: string): Port[] {
  const kind = kindOf(node);
  if (kind === "") return [];
  return [...shapeOfKind(kind).fields].flatMap(([key, { shape }]): Port[] => {
    if (isNode(shape)) return [{ path: [kind, key], label: key }];
    if (shape.kind === "map" && isNode(shape.of)) {
      const declared = textsAt(fileValue(graphFile), "groups", textAt(node, kind, "use"), "poses");
      return [...new Set([...declared, ...keysAt(node, kind, key)])].map((name) => ({
        path: [kind, key, name],
        label: name,
      }));
    }
    const poseKey = poseKeyIn(shape);
    if (poseKey === undefined) return [];
    const list = listAt(node, kind, key);
    const ports = list.map((element, i) => ({ path: [kind, key, i, poseKey], label: labelOfElement(element, i) }));
    return [...ports, { path: [kind, key, list.length, poseKey], label: `add to ${key}`, isNew: true }];
  });
}

// Returns the key and the text of each simple field that a node's card lists under its title.
export function detailsOf(node: Value | undefined): [string, string][] {
  const kind = kindOf(node);
  const isShown = ([key]: [string, Value]): boolean => {
    const shape = shapeAt(nodeShape, kind, key);
    return !["record", "map", "list"].includes(shape.kind) && !["name", "clip", "use", "path"].includes(key);
  };
  const own = [...dictAt(node, kind)].filter(isShown).map(([key, value]): [string, string] => [key, briefText(value)]);
  return kind === "machine" ? [["states", keysAt(node, kind, "states").join(", ")]] : own;
}

// Makes a new element to append to `list`, with a blend position or a layer name that no other element has. `shape` is
// the element's shape.
export function newElement(list: List, shape: Shape): Dict {
  const fields = shape.kind === "record" ? shape.fields : undefined;
  const furthest = Math.max(-1, ...list.map((each) => numberAt(each, "at") ?? numberAt(each, "at", 0) ?? -1));
  if (fields?.has("at")) return dict({ at: shapeAt(shape, "at").kind === "list" ? [furthest + 1, 0] : furthest + 1 });
  const names = list.map((each) => textAt(each, "name"));
  return isRecordOf(shape, "Layer") ? dict({ name: unusedName("layer", names) }) : dict();
}

// Returns the location of every record of the type `name` that contains `location` or is at it, outermost first.
export function enclosing(location: JsonLocation, name: string): JsonLocation[] {
  const locations = [...location.path.keys(), location.path.length].map((length) => ({
    ...location,
    path: location.path.slice(0, length),
  }));
  return locations.filter((each) => isRecordOf(shapeOf(each), name));
}

// Returns the declaration of the group that a location is in, if it is in one.
export function groupAround({ file, path }: JsonLocation): Value | undefined {
  return path[0] === "groups" ? valueAt({ file, path: path.slice(0, 2) }) : undefined;
}

// Returns the names that the enclosing nodes and group declare for the expressions at a location.
export function localNames(location: JsonLocation): string[] {
  const values = enclosing(location, "Node").flatMap((node) => keysAt(valueAt(node), "values"));
  return [...values, ...keysAt(groupAround(location), "inputs")];
}
