// Turns a file's syntax tree into values. It expands short forms, such as a clip's name in place of a whole node, as
// the runtime's ReadMessage does. A value that does not fit its *shape* (its type in the schema) is kept as it is, so
// that the runtime can report it.
import { anything, shapeAt, type Shape } from "./shape";
import { isContainer, origins, put, type Syntax, type Value } from "./value";

// Parses a finite decimal number. Returns undefined for any other text, including the empty string, which Number would
// convert to 0.
export function parseNumber(text: string): number | undefined {
  const number = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

// Reads an unquoted word as a bool, a null or a number, or else leaves it as text.
function wordOf(text: string): Value {
  const lower = text.toLowerCase();
  if (lower === "true" || lower === "false") return lower === "true";
  return lower === "null" ? null : (parseNumber(text) ?? text);
}

// Converts `syntax` to a value, coercing it to `shape` and expanding any short form.
function meaningOf(syntax: Syntax, shape: Shape): Value {
  const { kind, content, members } = syntax;
  if (kind === "array") return members.map(({ value }) => read(value, shape.kind === "list" ? shape.of : anything));
  if (kind === "object") return new Map(members.map(({ key, value }) => [key, read(value, shapeAt(shape, key))]));
  if (kind === "word" || shape.kind === "number" || shape.kind === "bool") return wordOf(content);
  if (shape.kind === "keyword") return content.toLowerCase();
  if (shape.kind === "list" && shape.of.kind === "text") return [content];
  if (shape.kind !== "record" || !shape.shorthand) return content;
  return put(undefined, shape.shorthand, meaningOf(syntax, shapeAt(shape, ...shape.shorthand))) ?? null;
}

// Converts `syntax` to a value of `shape`. It links the value and the syntax to each other, so that `write` can
// preserve the text of everything that is unchanged.
export function read(syntax: Syntax, shape: Shape): Value {
  const value = meaningOf(syntax, shape);
  syntax.meaning = value;
  if (isContainer(value)) origins.set(value, syntax);
  return value;
}
