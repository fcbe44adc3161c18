// Turns an edited value back into text. Whatever is unchanged keeps its exact text, and whatever has moved keeps its
// comments.
//
// A *shape* is a value's type in the schema, and a *record* is an object with fixed fields.
import { shapeAt, type Shape } from "./shape";
import { indentAt, joinMembers, spacingOf, reindented, styleOf, type MemberSpacing, type Style } from "./spacing";
import { at, entriesOf, isContainer, isDict, isList, origins, put, same } from "./value";
import type { Dict, Key, List, Member, Syntax, Value } from "./value";

const widestInline = 90; // The most columns that a newly formatted container may take on one line.

// One member or element that is to be written.
interface Entry {
  key: Key;
  value: Value;
  member?: Member; // The old text of the same member, if it had any.
}

// Returns the string that `value` can be abbreviated to, such as a clip's name for a whole clip node, or undefined if
// there is none.
function shortForm(value: List | Dict, shape: Shape): string | undefined {
  const path = shape.kind === "record" ? shape.shorthand : shape.kind === "list" && shape.of.kind === "text" && [0];
  const text = path && at(value, ...path);
  return path && typeof text === "string" && same(put(undefined, path, text), value) ? text : undefined;
}

// Pairs each member of an edited object with the member that it was in the old text.
function matchMembers(value: Dict, old: Member[]): Entry[] {
  const byKey = new Map(old.map((member) => [member.key, member]));
  return [...value].map(([key, part], index) => {
    // A new key in the position of an old key that has gone is taken to be that member, renamed.
    const gone = old.length === value.size && !value.has(old[index]?.key ?? key) ? old[index] : undefined;
    return { key, value: part, member: byKey.get(key) ?? gone };
  });
}

// Pairs each element of an edited list with the element that it was in the old text, even if it has moved.
function matchElements(value: List, old: Member[]): Entry[] {
  const free = new Map(old.map((member) => [member.value, member]));
  const claim = (syntax: Syntax | undefined): Member | undefined => {
    const member = syntax && free.get(syntax);
    if (member) free.delete(member.value);
    return member;
  };
  const known = value.map((part) => claim(isContainer(part) ? origins.get(part) : undefined));
  return value.map((part, key) => {
    const other =
      value.length === old.length ? old[key]?.value : [...free.keys()].find((each) => each.meaning === part);
    return { key, value: part, member: known[key] ?? claim(other) };
  });
}

// Returns the syntax whose formatting a value should keep. A number, a text or a new vector has no entry in `origins`,
// so it uses `replaced`, the syntax of the value that it replaces.
function originOf(value: Value, replaced: Syntax | undefined): Syntax | undefined {
  if (!isContainer(value)) return replaced;
  const isVector = isList(value) && !value.some(isContainer);
  return origins.get(value) ?? (isVector ? replaced : undefined);
}

// Writes values in the style of one file.
class Writer {
  constructor(private readonly style: Style) {}

  // Returns the text of a value. `indent` is the indentation of the line on which the value starts, and `replaced` is
  // the syntax that stood in its position.
  write(value: Value, shape: Shape, indent: string, replaced?: Syntax): string {
    const old = originOf(value, replaced);
    const reindent = (syntax: Syntax, text: string): string =>
      reindented(text, indentAt(syntax.text, syntax.start), indent, syntax.text === this.style.text, this.style);
    if (old && same(old.meaning, value)) return reindent(old, old.text.slice(old.start, old.end));
    if (!isContainer(value)) return JSON.stringify(value);
    if (old?.kind === (isList(value) ? "array" : "object") && /\S/.test(old.text.slice(old.start + 1, old.end - 1))) {
      return reindent(old, this.patch(value, shape, old));
    }
    const short = shortForm(value, shape);
    if (short !== undefined) return JSON.stringify(short);
    const entries = entriesOf(value).map(([key, part]) => ({ key, value: part }));
    return this.layOut(entries, isList(value), shape, indent);
  }

  // Returns the text of one member or element. A member keeps the old spelling of its key and colon.
  private entry({ key, value, member }: Entry, shape: Shape, indent: string): string {
    if (typeof key === "number") return this.write(value, shapeAt(shape, key), indent, member?.value);
    const text = member?.value.text ?? "";
    const name = member?.key === key ? text.slice(member.start, member.keyEnd) : JSON.stringify(key);
    const head = name + (member ? text.slice(member.keyEnd, member.value.start) : ": ");
    const headIndent = /[\r\n]/.test(head) ? indentAt(head, head.length) : indent;
    return head + this.write(value, shapeAt(shape, key), headIndent, member?.value);
  }

  // Formats a container afresh, on one line if it fits. A list or a map of records has a line for each record, and a
  // container with one member opens on the same line as that member.
  private layOut(entries: Entry[], isArray: boolean, shape: Shape, indent: string): string {
    if (entries.length === 0) return isArray ? "[]" : "{}";
    if (!((shape.kind === "list" || shape.kind === "map") && shape.of.kind === "record")) {
      const line = entries.map((entry) => this.entry(entry, shape, indent)).join(", ");
      const fits = entries.length === 1 || (indent.length + line.length <= widestInline && !/[\r\n]/.test(line));
      if (fits) return isArray ? `[${line}]` : `{ ${line} }`;
    }
    const { newline, unit } = this.style;
    const lines = entries.map((entry) => newline + indent + unit + this.entry(entry, shape, indent + unit));
    return (isArray ? "[" : "{") + lines.join(",") + newline + indent + (isArray ? "]" : "}");
  }

  // Writes an edited container into the spacing and comments of its old text.
  private patch(value: List | Dict, shape: Shape, old: Syntax): string {
    const indent = indentAt(old.text, old.start);
    const entries = isDict(value) ? matchMembers(value, old.members) : matchElements(value, old.members);
    const spacing = spacingOf(old);
    const isPlainLine = spacing.isOneLine && !spacing.hasComments;
    const gainsContainer = entries.some((entry) => !entry.member && /[[{]/.test(this.entry(entry, shape, indent)));
    if ((entries.length === 0 && !/\S/.test(spacing.head + spacing.tail)) || (isPlainLine && gainsContainer)) {
      return this.layOut(entries, isList(value), shape, indent);
    }

    // A new field is put before the last field, if that one starts a line. The last field then needs no new comma, so
    // the diff is one line.
    const [last, added] = entries.slice(-2);
    const startsLine = last?.member && /[\r\n]/.test(spacing.pieces.get(last.member)?.lead ?? "");
    if (shape.kind === "record" && startsLine && added && !added.member) entries.splice(-2, 2, added, last);

    const parts = entries.map((entry): [MemberSpacing | undefined, (indent: string) => string] => [
      entry.member && spacing.pieces.get(entry.member),
      (lineIndent) => this.entry(entry, shape, lineIndent),
    ]);
    return joinMembers(spacing, parts, indent, this.style);
  }
}

// Returns the whole text of a file that holds `value`. `old` is the syntax of the file's present text, if it has any.
export function write(value: Value, shape: Shape, old?: Syntax): string {
  const style = styleOf(old?.text ?? "");
  const writer = new Writer(style);
  if (old) {
    const text = writer.write(value, shape, indentAt(old.text, old.start), old);
    return old.text.slice(0, old.start) + text + old.text.slice(old.end);
  }
  const line = ([key, part]: [Key, Value]): string =>
    `${style.unit}${JSON.stringify(key)}: ${writer.write(part, shapeAt(shape, key), style.unit)}`;
  return `{\n${entriesOf(value).map(line).join(",\n")}\n}\n`;
}
