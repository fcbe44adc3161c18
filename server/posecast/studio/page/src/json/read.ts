// A file's values in their long forms, as import/message_file.cc takes them. What is wrong is kept, for that to report.
import { anything, shapeAt, type Shape } from "./shape";
import type { Syntax } from "./syntax";
import { isContainer, origins, put, type Value } from "./value";

export function numberIn(text: string): number | undefined {
  const number = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

function wordOf(text: string): Value {
  const lower = text.toLowerCase();
  if (lower === "true" || lower === "false") return lower === "true";
  return lower === "null" ? null : (numberIn(text) ?? text);
}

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

export function read(syntax: Syntax, shape: Shape): Value {
  const value = meaningOf(syntax, shape);
  syntax.meaning = value;
  if (isContainer(value)) origins.set(value, syntax);
  return value;
}
