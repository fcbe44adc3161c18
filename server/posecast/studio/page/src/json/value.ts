// JSON values that never change. An edit copies what is above it, and each copy remembers the text that it came from.
import type { Syntax } from "./syntax";

export type Value = null | boolean | number | string | List | Dict;
export type List = readonly Value[];
// A Map keeps any key, and in the file's order. A plain object would do neither.
export type Dict = ReadonlyMap<string, Value>;
export type Key = string | number;
export type Path = readonly Key[];

export const origins = new WeakMap<List | Dict, Syntax>();

export const isDict = (value: Value | undefined): value is Dict => value instanceof Map;
export const isList = (value: Value | undefined): value is List => Array.isArray(value);
export const isContainer = (value: Value | undefined): value is List | Dict => isDict(value) || isList(value);

export function dict(members: Record<string, Value | undefined> = {}): Dict {
  return new Map(Object.entries(members).filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

export function at(value: Value | undefined, ...path: Path): Value | undefined {
  for (const key of path) {
    value = isDict(value) ? value.get(String(key)) : isList(value) ? value[Number(key)] : undefined;
  }
  return value ?? undefined;
}

const noMembers = dict();

export function dictAt(value: Value | undefined, ...path: Path): Dict {
  const found = at(value, ...path);
  return isDict(found) ? found : noMembers;
}

export function listAt(value: Value | undefined, ...path: Path): List {
  const found = at(value, ...path);
  return isList(found) ? found : [];
}

export function textAt(value: Value | undefined, ...path: Path): string {
  const found = at(value, ...path);
  return found === undefined || isContainer(found) ? "" : String(found);
}

export function numberAt(value: Value | undefined, ...path: Path): number | undefined {
  const found = at(value, ...path);
  return typeof found === "number" ? found : undefined;
}

export const keysAt = (value: Value | undefined, ...path: Path): string[] => [...dictAt(value, ...path).keys()];
export const textsAt = (value: Value | undefined, ...path: Path): string[] =>
  listAt(value, ...path).map((each) => textAt(each));

export function entriesOf(value: Value | undefined): [Key, Value][] {
  return isContainer(value) ? [...value.entries()] : [];
}

export function succeeding<T extends List | Dict>(earlier: Value | undefined, later: T): T {
  const origin = isContainer(earlier) ? origins.get(earlier) : undefined;
  if (origin) origins.set(later, origin);
  return later;
}

// Makes whatever is missing on the way. An undefined `part` removes the one that is there.
export function put(whole: Value | undefined, path: Path, part: Value | undefined): Value | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return part;
  if (part === undefined && at(whole, ...path) === undefined) return whole;
  const inner = put(at(whole, key), rest, part);
  if (typeof key === "number") {
    const list = [...listAt(whole)];
    list.splice(key, 1, ...(inner === undefined ? [] : [inner]));
    return succeeding(whole, list);
  }
  const members = new Map(dictAt(whole));
  if (inner === undefined) members.delete(key);
  else members.set(key, inner);
  return succeeding(whole, members);
}

export function renamed(members: Dict, from: string, to: string): Dict {
  return succeeding(members, new Map([...members].map(([key, value]) => [key === from ? to : key, value])));
}

export function moved(list: List, from: number, to: number): List {
  const result = [...list];
  result.splice(to, 0, ...result.splice(from, 1));
  return succeeding(list, result);
}

export function same(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b) || isList(a) !== isList(b)) return false;
  const [left, right] = [entriesOf(a), entriesOf(b)];
  return (
    left.length === right.length && left.every(([key, part], i) => key === right[i]?.[0] && same(part, right[i][1]))
  );
}

export const startsWith = (path: Path, start: Path): boolean => start.every((key, i) => key === path[i]);
export const samePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

// As in RFC 6901.
export function pointerOf(path: Path): string {
  return path.map((key) => "/" + String(key).replaceAll("~", "~0").replaceAll("/", "~1")).join("");
}

export function unusedName(wanted: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let name = wanted;
  for (let count = 2; names.has(name); ++count) name = `${wanted}_${count}`;
  return name;
}
