// Parses a file into a tree that records where each value is written. It accepts the same lenient JSON as the runtime's
// reader does, with comments, trailing commas and loose numbers, which is more than JSON libraries accept.
import type { Member, Path, Syntax } from "./value";

const maxDepth = 512;
// The tokens, as sticky patterns: whitespace and comments, a string, and a *word* (an unquoted bool, null or number).
const space = /(?:[ \t\r\n\u00a0]+|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y;
const quoted = /"(?:[^"\\\r\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/y;
const word = /(?:true|false|null|[-+._\d][-+.\w]*)(?![-+.\w])/iy;

// A recursive-descent parser for one file's text.
class Parser {
  private position = 0;

  constructor(private readonly text: string) {}

  // Parses the whole text, which must hold exactly one value.
  document(): Syntax {
    const root = this.value(0);
    this.match(space);
    return this.position === this.text.length ? root : this.fail("the end of the file");
  }

  // Throws a SyntaxError that gives the current line, and says what was `expected` there.
  private fail(expected: string): never {
    const line = this.text.slice(0, this.position).split(/\r\n|\r|\n/).length;
    throw new SyntaxError(`line ${line}: expected ${expected}`);
  }

  // Consumes and returns the text that a sticky pattern matches at the current position, if it matches there.
  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  // Skips spaces and comments, and then consumes a one-character token if that comes next.
  private accept(token: string): boolean {
    this.match(space);
    if (this.text[this.position] !== token) return false;
    ++this.position;
    return true;
  }

  // Consumes a quoted string and returns its unescaped content, or returns undefined if no string comes next.
  private string(): string | undefined {
    // The runtime allows raw control characters in a string, but JSON.parse does not, so they are escaped first.
    const escaped = this.match(quoted)?.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1));
    return escaped && (JSON.parse(escaped) as string);
  }

  // Parses any value. `depth` is the number of containers around it.
  private value(depth: number): Syntax {
    this.match(space);
    if (depth > maxDepth) this.fail(`no more than ${maxDepth} levels`);
    const start = this.position;
    const made = (kind: Syntax["kind"], content: string, members: Member[] = []): Syntax => {
      return { kind, text: this.text, start, end: this.position, content, members };
    };
    if (this.accept("{")) return made("object", "", this.members("}", depth));
    if (this.accept("[")) return made("array", "", this.members("]", depth));
    const content = this.string();
    return content !== undefined ? made("string", content) : made("word", this.match(word) ?? this.fail("a value"));
  }

  // Parses the members of an object or an array, up to and including its closing bracket, `close`.
  private members(close: string, depth: number): Member[] {
    const members: Member[] = [];
    const keys = new Set<string>();
    while (!this.accept(close)) {
      if (members.length > 0 && members.at(-1)?.comma === undefined) this.fail(`',' or '${close}'`);
      const start = this.position;
      const key = close === "]" ? "" : (this.string() ?? this.fail("a key in double quotes"));
      const keyEnd = this.position;
      // A repeated key is refused, because an edit would drop one of the two members.
      if (close === "}" && keys.has(key)) this.fail(`'${key}' only once`);
      keys.add(key);
      if (close === "}" && !this.accept(":")) this.fail("':'");
      const value = this.value(depth + 1);
      members.push({ key, start, keyEnd, value, comma: this.accept(",") ? this.position - 1 : undefined });
    }
    return members;
  }
}

// Parses a whole file. Throws a SyntaxError that names the line of the first mistake.
export const parse = (text: string): Syntax => new Parser(text).document();

// Returns the path of the innermost value at a line and column that the runtime has reported. Both count from 1, and
// columns count code points.
export function pathAt(root: Syntax, line: number, column: number): Path {
  const breaks = /\r\n|\r|\n/g;
  let offset = 0;
  for (let passed = 1; passed < line && breaks.exec(root.text); ++passed) offset = breaks.lastIndex;
  for (let passed = 1; passed < column; ++passed) offset += (root.text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;

  const pathInside = (syntax: Syntax): Path => {
    const index = syntax.members.findIndex(({ start, value }) => offset >= start && offset < value.end);
    const member = syntax.members[index];
    return member ? [syntax.kind === "array" ? index : member.key, ...pathInside(member.value)] : [];
  };
  return pathInside(root);
}
