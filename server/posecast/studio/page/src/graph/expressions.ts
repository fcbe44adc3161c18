// Finds and renames the names that expressions read. It does not parse expressions, which only the runtime does.
import { isRecordOf, shapeAt, type Shape } from "../json/shape";
import { entriesOf, keysAt, type Path, type Value } from "../json/value";

// Captures a name. Quoted ids, numbers, members and function calls are matched too, but not captured, so that they are
// skipped.
const word = /'[^']*'|\d[\w.]*|\.\s*\w+|\w+\s*\(|([A-Za-z_]\w*)/g;

// Returns whether `text` is a valid identifier in an expression.
export const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text) && text !== "true" && text !== "false";
// Returns the names that an expression reads.
export const namesIn = (text: string): string[] => [...text.matchAll(word)].flatMap((match) => match[1] ?? []);
// Returns the expression `text` with every use of the name `from` replaced by `to`.
export const replaceName = (text: string, from: string, to: string): string =>
  text.replace(word, (all, name) => (name === from ? to : all));

// One expression that was found in a file.
export interface FoundExpression {
  path: Path;
  text: string;
  hidden: string[]; // The local names that an enclosing node or group declares, which shadow outer ones.
}

// Returns every expression inside `value`, each with the local names that are in scope there. `hidden` and `path` are
// accumulators for the recursion.
export function expressionsIn(
  value: Value | undefined,
  shape: Shape,
  hidden: string[] = [],
  path: Path = [],
): FoundExpression[] {
  if (shape.kind === "expression") return typeof value === "string" ? [{ path, text: value, hidden }] : [];
  const own = isRecordOf(shape, "Node") ? keysAt(value, "values") : [];
  const inputs = isRecordOf(shape, "Group") ? keysAt(value, "inputs") : [];
  return entriesOf(value).flatMap(([key, part]) => {
    const inner = [...hidden, ...own, ...(key === "pose" ? inputs : [])];
    const expressions = expressionsIn(part, shapeAt(shape, key), inner, [...path, key]);
    if (key !== "values" || own.length === 0) return expressions;
    // In a value's own expression, its name still refers to the outer value of that name.
    return expressions.map((each) => ({
      ...each,
      hidden: [...hidden, ...own.filter((name) => name !== each.path.at(-1))],
    }));
  });
}

// Returns the free variables of `value`: the names that its expressions read, but that it does not declare itself.
export function freeNames(value: Value | undefined, shape: Shape): string[] {
  return expressionsIn(value, shape).flatMap(({ text, hidden }) =>
    namesIn(text).filter((name) => !hidden.includes(name)),
  );
}
