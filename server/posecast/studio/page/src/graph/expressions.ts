// The names that expressions read. The runtime alone knows what they mean.
import { isRecordOf, shapeAt, type Shape } from "../json/shape";
import { entriesOf, keysAt, type Path, type Value } from "../json/value";

// Ids, numbers, members and calls are matched too, so that they are passed over.
const word = /'[^']*'|\d[\w.]*|\.\s*\w+|\w+\s*\(|([A-Za-z_]\w*)/g;

export const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text) && text !== "true" && text !== "false";
export const namesIn = (text: string): string[] => [...text.matchAll(word)].flatMap((match) => match[1] ?? []);
export const withName = (text: string, from: string, to: string): string =>
  text.replace(word, (all, name) => (name === from ? to : all));

export interface Reading {
  path: Path;
  text: string;
  hidden: string[]; // The names that something on the way to it has given another meaning.
}

export function readingsIn(value: Value | undefined, shape: Shape, hidden: string[] = [], path: Path = []): Reading[] {
  if (shape.kind === "expression") return typeof value === "string" ? [{ path, text: value, hidden }] : [];
  const own = isRecordOf(shape, "Node") ? keysAt(value, "values") : [];
  const inputs = isRecordOf(shape, "Group") ? keysAt(value, "inputs") : [];
  return entriesOf(value).flatMap(([key, part]) => {
    const inner = [...hidden, ...own, ...(key === "pose" ? inputs : [])];
    const readings = readingsIn(part, shapeAt(shape, key), inner, [...path, key]);
    if (key !== "values" || own.length === 0) return readings;
    // In a value's own expression, its name is still the outer one.
    return readings.map((each) => ({
      ...each,
      hidden: [...hidden, ...own.filter((name) => name !== each.path.at(-1))],
    }));
  });
}

export function freeNames(value: Value | undefined, shape: Shape): string[] {
  return readingsIn(value, shape).flatMap(({ text, hidden }) => namesIn(text).filter((name) => !hidden.includes(name)));
}
