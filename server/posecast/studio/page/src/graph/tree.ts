// What any node is made of, as the schema has it.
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
import { fileValue, shapeOf, valueAt, type Place } from "../project/documents";

// A place for a pose. The last of a list's is for one more element.
export interface Port {
  path: Path;
  label: string;
  isNew?: boolean;
}

export const kinds = nodeShape.oneofs.get("kind") ?? [];
export const isNode = (shape: Shape): boolean => isRecordOf(shape, "Node");
export const kindOf = (node: Value | undefined): string => kinds.find((kind) => at(node, kind) !== undefined) ?? "";
export const shapeOfKind = (kind: string): RecordShape => shapeAt(nodeShape, kind) as RecordShape;
export const clipNode = (name: string): Dict => dict({ clip: dict({ name }) });
export const machineName = (node: Value | undefined): string => textAt(node, "machine", "name") || "main";

export function wordsOf(key: string): string {
  const words = key.replaceAll("_", " ").replace(/\b(ik|id|\dd)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

// As a state or an id is usually written.
export const plainName = (title: string): string => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");

export function briefly(value: Value | undefined): string {
  if (isList(value)) return value.map(briefly).join(", ");
  return isContainer(value) ? briefly([...value.values()]) : String(value ?? "");
}

export function titleOf(node: Value | undefined): string {
  const kind = kindOf(node);
  const own = ["name", "clip", "use", "path"].map((key) => textAt(node, kind, key)).find(Boolean);
  return kind === "machine" ? machineName(node) : (own?.replace(/\.graph\.json$/i, "") ?? wordsOf(kind));
}

// The key of the pose in each element, if it is a list of things that have one.
export function poseKeyIn(shape: Shape): string | undefined {
  const fields = shape.kind === "list" && shape.of.kind === "record" ? [...shape.of.fields] : [];
  return fields.find(([, field]) => isNode(field.shape))?.[0];
}

export function labelOf(element: Value, index: number): string {
  const key = ["name", "at", "is", "when"].find((each) => at(element, each) !== undefined);
  return key ? `${key === "name" ? "" : key + " "}${briefly(at(element, key))}` : `${index + 1}`;
}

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
    const ports = list.map((element, i) => ({ path: [kind, key, i, poseKey], label: labelOf(element, i) }));
    return [...ports, { path: [kind, key, list.length, poseKey], label: `add to ${key}`, isNew: true }];
  });
}

// The fields that are set, other than those that hold poses or are its title.
export function detailsOf(node: Value | undefined): [string, string][] {
  const kind = kindOf(node);
  const isShown = ([key]: [string, Value]): boolean => {
    const shape = shapeAt(nodeShape, kind, key);
    return !["record", "map", "list"].includes(shape.kind) && !["name", "clip", "use", "path"].includes(key);
  };
  const own = [...dictAt(node, kind)].filter(isShown).map(([key, value]): [string, string] => [key, briefly(value)]);
  return kind === "machine" ? [["states", keysAt(node, kind, "states").join(", ")]] : own;
}

// An element that does not clash with those that the list has.
export function newElement(list: List, shape: Shape): Dict {
  const fields = shape.kind === "record" ? shape.fields : undefined;
  const furthest = Math.max(-1, ...list.map((each) => numberAt(each, "at") ?? numberAt(each, "at", 0) ?? -1));
  if (fields?.has("at")) return dict({ at: shapeAt(shape, "at").kind === "list" ? [furthest + 1, 0] : furthest + 1 });
  const names = list.map((each) => textAt(each, "name"));
  return isRecordOf(shape, "Layer") ? dict({ name: unusedName("layer", names) }) : dict();
}

// The places on the way to this one, and this one, that are records of that name: the outermost first.
export function enclosing(place: Place, name: string): Place[] {
  const places = [...place.path.keys(), place.path.length].map((length) => ({
    ...place,
    path: place.path.slice(0, length),
  }));
  return places.filter((each) => isRecordOf(shapeOf(each), name));
}

export function groupAround({ file, path }: Place): Value | undefined {
  return path[0] === "groups" ? valueAt({ file, path: path.slice(0, 2) }) : undefined;
}

// The names that nodes and a group around the place give, beside the file's.
export function localNames(place: Place): string[] {
  const values = enclosing(place, "Node").flatMap((node) => keysAt(valueAt(node), "values"));
  return [...values, ...keysAt(groupAround(place), "inputs")];
}
