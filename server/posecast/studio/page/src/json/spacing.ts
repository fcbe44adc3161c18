// Keeps the spaces, commas and comments between the members of an object or an array when its members are edited.
import type { Member, Syntax } from "./value";

// The formatting habits of a file, which new text follows.
export interface Style {
  text: string; // The whole text of the file.
  newline: string;
  unit: string; // One level of indentation.
}

// The spaces and comments that belong to one member, and move with it.
export interface MemberSpacing {
  lead: string; // The text before the member, including the comments above it.
  beforeComma: string; // The text between the member's value and its comma.
  remark: string; // A comment at the end of the member's line.
}

// All the text of an object or an array other than its members.
export interface Spacing {
  open: string; // The opening bracket.
  head: string; // A comment on the line of the opening bracket.
  pieces: Map<Member, MemberSpacing>;
  hasLastComma: boolean; // Whether the last member has a trailing comma.
  tail: string; // The text between the last member and the closing bracket.
  close: string;
  isOneLine: boolean;
  hasComments: boolean;
}

const lineBreak = /\r\n|\r|\n/;

// Detects a file's line ending and indentation from its text.
export function styleOf(text: string): Style {
  return { text, newline: lineBreak.exec(text)?.[0] ?? "\n", unit: /[\r\n]([ \t]+)"/.exec(text)?.[1] ?? "  " };
}

// Returns the indentation of the line that contains `offset`.
export function indentAt(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") --start;
  let end = start;
  while (end < offset && (text[end] === " " || text[end] === "\t")) ++end;
  return text.slice(start, end);
}

// Changes the indentation of every line of `text` but the first, from `from` to `to`, and converts its line endings to
// those of `style`. `isSameFile` says that the text comes from the same file, so its line endings already match.
export function reindented(text: string, from: string, to: string, isSameFile: boolean, style: Style): string {
  if (isSameFile && from === to) return text;
  const move = (line: string, index: number): string =>
    index > 0 && line !== "" && line.startsWith(from) ? to + line.slice(from.length) : line;
  return text.split(lineBreak).map(move).join(style.newline);
}

// Splits the text between two members into the comment that ends the first one's line, and the rest.
function splitRemark(between: string): [string, string] {
  const remark = /^(?:[ \t]*\/\*(?:(?!\*\/).)*\*\/)*(?:[ \t]*\/\/.*)?[ \t]*(?=[\r\n])/.exec(between)?.[0] ?? "";
  return [remark, between.slice(remark.length)];
}

// Collects the spacing of an object or an array from its text.
export function spacingOf({ text, start, end, members }: Syntax): Spacing {
  const upTo = (from: number, next: number): [string, string] =>
    splitRemark(text.slice(from, members[next]?.start ?? end - 1));
  const [head, firstLead] = upTo(start + 1, 0);
  const pieces = new Map<Member, MemberSpacing>();
  let lead = firstLead;
  members.forEach((member, index) => {
    const { value, comma } = member;
    const [remark, rest] = upTo(comma === undefined ? value.end : comma + 1, index + 1);
    pieces.set(member, { lead, beforeComma: text.slice(value.end, comma ?? value.end), remark });
    lead = rest;
  });
  const all = head + [...pieces.values()].map((piece) => piece.lead + piece.beforeComma + piece.remark).join("") + lead;
  return {
    open: text.charAt(start),
    head,
    pieces,
    hasLastComma: members.at(-1)?.comma !== undefined,
    tail: lead,
    close: text.charAt(end - 1),
    isOneLine: !lineBreak.test(all),
    hasComments: all.includes("/"),
  };
}

// Writes an edited object or array, reusing its old `spacing` around the new members. Each element of `parts` holds a
// member's old spacing, if it had any, and a function that writes the member for a line with a given indentation.
export function joinMembers(
  spacing: Spacing,
  parts: [MemberSpacing | undefined, (indent: string) => string][],
  indent: string,
  { newline, unit }: Style,
): string {
  const old = [...spacing.pieces.values()];
  const blankOf = (lead: string): string => (lineBreak.test(lead) ? newline + indentAt(lead, lead.length) : " ");
  const lineLead = old.findLast((piece) => lineBreak.test(piece.lead))?.lead;
  const ownLine = lineLead === undefined ? newline + indent + unit : blankOf(lineLead);
  const usual = spacing.isOneLine || (old.length > 0 && lineLead === undefined) ? " " : ownLine;
  const first = old[0]?.lead.includes("/") ? blankOf(old[0].lead) : (old[0]?.lead ?? usual);

  let text = spacing.open + spacing.head;
  let lineIndent = indent;
  let isInComment = spacing.head.includes("//");
  parts.forEach(([piece, write], index) => {
    const keepsLead = piece && (piece.lead.includes("/") || (index === 0) === (piece === old[0]));
    let lead = keepsLead ? piece.lead : index === 0 ? first : usual;
    if (isInComment && !/^[\r\n]/.test(lead)) lead = ownLine + lead.trimStart();
    if (lineBreak.test(lead)) lineIndent = indentAt(lead, lead.length);
    const comma = index < parts.length - 1 || spacing.hasLastComma ? "," : "";
    const written = write(lineIndent) + (piece?.beforeComma ?? "") + comma + (piece?.remark ?? "");
    if (lineBreak.test(written)) lineIndent = indentAt(written, written.length);
    isInComment = piece?.remark.includes("//") ?? false;
    text += lead + written;
  });
  return text + (isInComment && !/^[\r\n]/.test(spacing.tail) ? newline + indent : "") + spacing.tail + spacing.close;
}
