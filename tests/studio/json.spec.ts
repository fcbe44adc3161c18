// Tests how an edit is written into a file's text, and how that text is encoded. These tests need no browser.
import { expect, test } from "@playwright/test";
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decode, encode } from "../../server/posecast/studio/page/src/json/encoding";
import { read } from "../../server/posecast/studio/page/src/json/read";
import { shapeOfSchema, visit } from "../../server/posecast/studio/page/src/json/shape";
import { parse } from "../../server/posecast/studio/page/src/json/parse";
import {
  at,
  dict,
  entriesOf,
  isDict,
  isList,
  moved,
  put,
  renamed,
} from "../../server/posecast/studio/page/src/json/value";
import { write } from "../../server/posecast/studio/page/src/json/write";
import { demo } from "./paths";

const shape = shapeOfSchema(JSON.parse(readFileSync(join(demo, "../schemas/graph.schema.json"), "utf8")), "Graph");

// Returns the text after one edit. `change` is the new value, or a function from the old value to the new one.
function edited(text, path, change) {
  const syntax = parse(text);
  const value = read(syntax, shape);
  return write(put(value, path, typeof change === "function" ? change(at(value, ...path)) : change), shape, syntax);
}

const values = `{
  "values": {
    // Above a.
    "a": 1.50, // Beside a.
    "b": 2e0 /* Beside b. */
  }
}`;

test("comments go and come with their member", () => {
  expect(edited(values, ["values", "a"], undefined)).toBe('{\n  "values": {\n    "b": 2e0 /* Beside b. */\n  }\n}');
  expect(edited(values, ["values", "c"], 3)).toBe(
    values.replace("2e0 /* Beside b. */", '2e0, /* Beside b. */\n    "c": 3'),
  );
  expect(edited(values, ["values"], (all) => renamed(all, "a", "z"))).toBe(values.replace('"a"', '"z"'));
});

test("a short form stays short for as long as it can", () => {
  expect(edited('{ "pose": "Idle" }', ["pose", "clip", "name"], "Run")).toBe('{ "pose": "Run" }');
  expect(edited('{ "pose": "Idle" }', ["pose", "clip", "loop"], false)).toBe(
    '{ "pose": { "clip": { "name": "Idle", "loop": false } } }',
  );
});

test("a new field of a record is one new line", () => {
  const text = '{\n\t"rig": "a",\n\t"pose": "Idle"\n}';
  expect(edited(text, ["event_delivery"], "weighted")).toBe(
    '{\n\t"rig": "a",\n\t"event_delivery": "weighted",\n\t"pose": "Idle"\n}',
  );
});

test("a vector keeps its lines when one of its numbers changes", () => {
  const text = '{ "parameters": { "a": { "default": [\n  1.0, // Left.\n  2\n] } } }';
  expect(edited(text, ["parameters", "a", "default"], [1, 3])).toBe(text.replace("2", "3"));
});

test("a file with a repeated key is not read, since an edit would drop one", () => {
  expect(() => parse('{ "a": 1,\n "a": 2 }')).toThrow("line 2: expected 'a' only once");
});

test("a file's text is encoded to the bytes that it was decoded from", () => {
  const text = '{ "é€😀\ufffd": 1 }';
  for (const mark of ["", "\ufeff"]) {
    const utf16 = () => Buffer.from(mark + text, "utf16le");
    for (const bytes of [Buffer.from(mark + text), utf16(), utf16().swap16()]) {
      const decoded = decode(bytes);
      expect(decoded.text).toBe(text);
      expect(Buffer.from(encode(decoded.text, decoded.encoding))).toEqual(bytes);
    }
  }
});

test("bytes that are not UTF-8 are kept, and the characters around them are still read", () => {
  // A code page's letter, a character that is cut short, an overlong one, an encoded surrogate, and the start of
  // U+FFFD.
  for (const invalid of ["e9", "f09f98", "c080", "edb280", "efbf"]) {
    const bytes = Buffer.concat([
      Buffer.from("// 💀"),
      Buffer.from(invalid, "hex"),
      Buffer.from("é"),
      Buffer.from(invalid, "hex"),
    ]);
    const { text, encoding } = decode(bytes);
    expect(text).toMatch(/^\/\/ 💀.+é/u);
    expect(Buffer.from(encode(text, encoding))).toEqual(bytes);
  }
});

test("after any edits, the text says what was meant", () => {
  let seed = 1;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const plain = (value) =>
    isDict(value)
      ? Object.fromEntries(entriesOf(value).map(([key, part]) => [key, plain(part)]))
      : isList(value)
        ? value.map(plain)
        : value;
  const source = readFileSync(join(demo, "mannequin.graph.json"), "utf8");
  for (const start of [source, source.replaceAll(",\n", ", // Why.\r\n"), source.replaceAll(", ", " /* , */ , ")]) {
    for (let round = 0; round < 300; ++round) {
      let text = start;
      for (let count = 0; count < 4; ++count) {
        const syntax = parse(text);
        const whole = read(syntax, shape);
        const parts = [];
        visit(
          whole,
          shape,
          (value, partShape, path) => void (path.length > 0 && parts.push({ value, partShape, path })),
        );
        const { value, partShape, path } = parts[below(parts.length)];
        const alike = parts.filter((other) => other.partShape === partShape);
        const changes = [
          () => undefined,
          () => alike[below(alike.length)].value,
          () =>
            isList(value)
              ? moved(value, 0, value.length - 1)
              : isDict(value)
                ? put(value, ["more"], dict({ x: 1 }))
                : value,
        ];
        const meant = put(whole, path, changes[below(changes.length)]());
        text = write(meant, shape, syntax);
        deepStrictEqual(plain(read(parse(text), shape)), plain(meant));
      }
    }
  }
});
