// Turns a file's syntax into values, with short forms expanded as the runtime's ReadMessage expands them. A value that
// does not fit its shape is kept as it is, so that the runtime can report it.
import { anything, shapeAt, type Shape } from "./shape";
import { isContainer, origins, put, type Syntax, type Value } from "./value";

// Parses a finite decimal number. Returns undefined for any other text, including the empty text that Number takes for
// 0.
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

// Returns the value that a piece of syntax stands for where this shape is expected.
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

// Reads a value, and links it with its syntax both ways, so that `write` can keep the text of all that is unchanged.
export function read(syntax: Syntax, shape: Shape): Value {
  const value = meaningOf(syntax, shape);
  syntax.meaning = value;
  if (isContainer(value)) origins.set(value, syntax);
  return value;
}
