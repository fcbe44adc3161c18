// Immutable JSON values, and the syntax that they are read from. An edit copies the containers above the changed value,
// and each copy remembers the text that it came from, so that comments and spacing survive.

export type Value = null | boolean | number | string | List | Dict;
export type List = readonly Value[];
// An object is a Map, which keeps the file's order and allows any key. A plain object would do neither.
export type Dict = ReadonlyMap<string, Value>;
export type Key = string | number;
// The object keys and list indices that locate a value inside another.
export type Path = readonly Key[];

// Records where one value is written in a file. Offsets count UTF-16 code units, as a string's indices do.
export interface Syntax {
  kind: "object" | "array" | "string" | "word"; // A word is an unquoted value, such as a number, true or null.
  text: string; // The text of the whole file.
  start: number;
  end: number;
  content: string; // The text of a word, or of a string without its quotes and escapes.
  members: Member[];
  meaning?: Value; // The value that this syntax stands for, once it has been read.
}

// Records where one member of an object, or one element of an array, is written.
export interface Member {
  key: string; // Empty for an element of an array.
  start: number;
  keyEnd: number;
  value: Syntax;
  comma?: number; // The offset of the comma after the value, if there is one.
}

// Maps each list or object to its *origin*: the syntax that it was read from. An edited copy has the same origin as its
// original, which lets `write` preserve the formatting.
export const origins = new WeakMap<List | Dict, Syntax>();

export const isDict = (value: Value | undefined): value is Dict => value instanceof Map;
export const isList = (value: Value | undefined): value is List => Array.isArray(value);
export const isContainer = (value: Value | undefined): value is List | Dict => isDict(value) || isList(value);

// Makes a Dict from an object's members, leaving out those that are undefined.
export function dict(members: Record<string, Value | undefined> = {}): Dict {
  return new Map(Object.entries(members).filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

// Returns the value at `path` inside `value`. A missing value and a null both give undefined.
export function at(value: Value | undefined, ...path: Path): Value | undefined {
  for (const key of path) {
    value = isDict(value) ? value.get(String(key)) : isList(value) ? value[Number(key)] : undefined;
  }
  return value ?? undefined;
}

const noMembers = dict();

// Returns the object at a path, or an empty one if there is no object there.
export function dictAt(value: Value | undefined, ...path: Path): Dict {
  const found = at(value, ...path);
  return isDict(found) ? found : noMembers;
}

// Returns the list at a path, or an empty one if there is no list there.
export function listAt(value: Value | undefined, ...path: Path): List {
  const found = at(value, ...path);
  return isList(found) ? found : [];
}

// Returns the string, number or bool at a path as text, or else the empty text.
export function textAt(value: Value | undefined, ...path: Path): string {
  const found = at(value, ...path);
  return found === undefined || isContainer(found) ? "" : String(found);
}

export function numberAt(value: Value | undefined, ...path: Path): number | undefined {
  const found = at(value, ...path);
  return typeof found === "number" ? found : undefined;
}

// Returns the keys of the object at `path`, or none if there is no object there.
export const keysAt = (value: Value | undefined, ...path: Path): string[] => [...dictAt(value, ...path).keys()];
// Returns the elements of the list at `path` as strings, or none if there is no list there.
export const textsAt = (value: Value | undefined, ...path: Path): string[] =>
  listAt(value, ...path).map((each) => textAt(each));

// Returns the keys and values of an object or a list. Any other value has none.
export function entriesOf(value: Value | undefined): [Key, Value][] {
  return isContainer(value) ? [...value.entries()] : [];
}

// Gives `later` the same entry in `origins` as `earlier`, which it replaces, and returns `later`.
function inheritOrigin<T extends List | Dict>(earlier: Value | undefined, later: T): T {
  const origin = isContainer(earlier) ? origins.get(earlier) : undefined;
  if (origin) origins.set(later, origin);
  return later;
}

// Returns a copy of `whole` with `part` stored at `path`, creating any missing containers along the path. An undefined
// `part` removes the value that is there.
export function put(whole: Value | undefined, path: Path, part: Value | undefined): Value | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return part;
  if (part === undefined && at(whole, ...path) === undefined) return whole;
  const inner = put(at(whole, key), rest, part);
  if (typeof key === "number") {
    const list = [...listAt(whole)];
    list.splice(key, 1, ...(inner === undefined ? [] : [inner]));
    return inheritOrigin(whole, list);
  }
  const members = new Map(dictAt(whole));
  if (inner === undefined) members.delete(key);
  else members.set(key, inner);
  return inheritOrigin(whole, members);
}

// Returns a copy of an object with one key renamed, in the same position.
export function renamed(members: Dict, from: string, to: string): Dict {
  return inheritOrigin(members, new Map([...members].map(([key, value]) => [key === from ? to : key, value])));
}

// Returns a copy of a list with one element moved to another index.
export function moved(list: List, from: number, to: number): List {
  const result = [...list];
  result.splice(to, 0, ...result.splice(from, 1));
  return inheritOrigin(list, result);
}

// Compares two values deeply. The order of an object's keys counts.
export function same(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b) || isList(a) !== isList(b)) return false;
  const [left, right] = [entriesOf(a), entriesOf(b)];
  return (
    left.length === right.length && left.every(([key, part], i) => key === right[i]?.[0] && same(part, right[i][1]))
  );
}

// Returns whether `start` is a prefix of `path`, or equal to it.
export const startsWith = (path: Path, start: Path): boolean => start.every((key, i) => key === path[i]);
export const samePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

// Returns the JSON Pointer of a path, as RFC 6901 defines it.
export function pointerOf(path: Path): string {
  return path.map((key) => "/" + String(key).replaceAll("~", "~0").replaceAll("/", "~1")).join("");
}

// Returns `wanted` if that name is free, or else the first free name of `wanted_2`, `wanted_3` and so on.
export function unusedName(wanted: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let name = wanted;
  for (let count = 2; names.has(name); ++count) name = `${wanted}_${count}`;
  return name;
}
