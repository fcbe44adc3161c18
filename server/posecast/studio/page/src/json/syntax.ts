// Where each value of a file is written. It takes what import/json.cc takes, which is more than libraries do.
import type { Path, Value } from "./value";

export interface Syntax {
  kind: "object" | "array" | "string" | "word";
  text: string; // Of the whole file.
  start: number;
  end: number;
  content: string; // Of a string or a word.
  members: Member[];
  meaning?: Value; // Once it has been read.
}

export interface Member {
  key: string;
  start: number;
  keyEnd: number;
  value: Syntax;
  comma?: number;
}

const maxDepth = 512;
const space = /(?:[ \t\r\n\u00a0]+|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y;
const quoted = /"(?:[^"\\\r\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/y;
const word = /(?:true|false|null|[-+._\d][-+.\w]*)(?![-+.\w])/iy;

class Parser {
  private position = 0;

  constructor(private readonly text: string) {}

  document(): Syntax {
    const root = this.value(0);
    this.match(space);
    return this.position === this.text.length ? root : this.fail("the end of the file");
  }

  private fail(expected: string): never {
    const line = this.text.slice(0, this.position).split(/\r\n|\r|\n/).length;
    throw new SyntaxError(`line ${line}: expected ${expected}`);
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  private accept(token: string): boolean {
    this.match(space);
    if (this.text[this.position] !== token) return false;
    ++this.position;
    return true;
  }

  private string(): string | undefined {
    // The runtime lets control characters stand in a string.
    const escaped = this.match(quoted)?.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1));
    return escaped && (JSON.parse(escaped) as string);
  }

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

  private members(close: string, depth: number): Member[] {
    const members: Member[] = [];
    const keys = new Set<string>();
    while (!this.accept(close)) {
      if (members.length > 0 && members.at(-1)?.comma === undefined) this.fail(`',' or '${close}'`);
      const start = this.position;
      const key = close === "]" ? "" : (this.string() ?? this.fail("a key in double quotes"));
      const keyEnd = this.position;
      // An edit would drop one of the two.
      if (close === "}" && keys.has(key)) this.fail(`'${key}' only once`);
      keys.add(key);
      if (close === "}" && !this.accept(":")) this.fail("':'");
      const value = this.value(depth + 1);
      members.push({ key, start, keyEnd, value, comma: this.accept(",") ? this.position - 1 : undefined });
    }
    return members;
  }
}

// Throws a SyntaxError.
export const parse = (text: string): Syntax => new Parser(text).document();

// Of the innermost value at a place that the runtime has reported. Its columns count code points, from 1.
export function pathAt(root: Syntax, line: number, column: number): Path {
  const breaks = /\r\n|\r|\n/g;
  let offset = 0;
  for (let passed = 1; passed < line && breaks.exec(root.text); ++passed) offset = breaks.lastIndex;
  for (let passed = 1; passed < column; ++passed) offset += (root.text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;

  const inside = (syntax: Syntax): Path => {
    const index = syntax.members.findIndex(({ start, value }) => offset >= start && offset < value.end);
    const member = syntax.members[index];
    return member ? [syntax.kind === "array" ? index : member.key, ...inside(member.value)] : [];
  };
  return inside(root);
}
