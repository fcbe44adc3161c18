// Defines *shapes*, the types of the values in a file. Shapes are a simpler form of the JSON Schemas that the build
// generates from the proto files.
import { entriesOf, isContainer, put, type Key, type Path, type Value } from "./value";

// The type of a value in a file. `names` is the kind of thing, such as "clip", that a text or a map's keys refer to.
// authoring.proto lists those kinds.
export type Shape =
  | RecordShape
  | { kind: "map"; of: Shape; names?: string }
  | { kind: "list"; of: Shape }
  | { kind: "text"; names?: string }
  | { kind: "keyword"; keywords: string[] }
  | { kind: "expression" | "number" | "bool" | "any" };

// The shape of a proto message, which is an object with fixed fields.
export interface RecordShape {
  kind: "record";
  name: string; // The message's name, such as "ClipNode".
  description: string;
  fields: Map<string, Field>;
  oneofs: Map<string, string[]>; // The groups of fields that exclude each other, by the group's name.
  shorthand?: Path; // If the record is written as a plain string, the field that the string sets.
}

// One field of a record. Its default comes from the field's options in the proto file.
export interface Field {
  shape: Shape;
  description: string;
  defaultValue?: Schema["default"];
  defaultText?: string; // The default in words, which is shown in place of `defaultValue`.
  defaultFalseWith?: string; // Another field of the record, which makes the default false if it is given.
}

// The part of JSON Schema that the generated schemas use.
export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  type?: string | string[];
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  definitions?: Record<string, Schema>;
  description?: string;
  default?: boolean | number | string | (number | string)[];
  "x-default-text"?: string;
  "x-default-false-with"?: string;
  "x-names"?: string;
  "x-oneofs"?: Record<string, string[]>;
  "x-shorthand"?: string;
}

// The shape that accepts any value.
export const anything: Shape = { kind: "any" };

// Makes the shape of a record that no schema describes.
export function record(name: string, fields: Record<string, Shape> = {}): RecordShape {
  const described = Object.entries(fields).map(([key, shape]) => [key, { shape, description: "" }] as const);
  return { kind: "record", name, description: "", fields: new Map(described), oneofs: new Map() };
}

// Converts a whole file's schema to a shape. `rootName` is the name to give the top-level record.
export function shapeOfSchema(root: Schema, rootName: string): Shape {
  const records = new Map<string, RecordShape>();

  const recordOf = (schema: Schema, name: string, description: string): RecordShape => {
    const oneofs = new Map(Object.entries(schema["x-oneofs"] ?? {}));
    const shape = { ...record(name), description, oneofs, shorthand: schema["x-shorthand"]?.split(".") };
    records.set(name, shape); // It is registered before its fields are converted, since they may contain it.
    for (const [key, field] of Object.entries(schema.properties ?? {})) {
      if (key === "$schema" || key === "version") continue;
      shape.fields.set(key, {
        shape: convert(field),
        description: field.description ?? "",
        defaultValue: field.default,
        defaultText: field["x-default-text"],
        defaultFalseWith: field["x-default-false-with"],
      });
    }
    return shape;
  };

  const convert = (schema: Schema, names = schema["x-names"], name = rootName, description = ""): Shape => {
    if (schema.$ref) {
      const target = schema.$ref.replace("#/definitions/", "");
      const definition = root.definitions?.[target] ?? {};
      return records.get(target) ?? convert(definition, undefined, target, definition.description);
    }
    // Where a schema allows several forms, the first is the long one.
    const first = (schema.allOf ?? schema.anyOf)?.[0];
    if (first) return convert(first, names, name, description);
    if (schema.properties) return recordOf(schema, name, description);
    if (schema.enum) return { kind: "keyword", keywords: schema.enum };
    if (schema.items) return { kind: "list", of: convert(schema.items, names) };
    if (schema.type === "object") return { kind: "map", of: convert(schema.additionalProperties || {}), names };
    if (schema.type === "string") return { kind: "text", names };
    if (schema.type === "boolean") return { kind: "bool" };
    return Array.isArray(schema.type) ? { kind: "expression" } : schema.type ? { kind: "number" } : anything;
  };
  return convert(root);
}

// Returns the shape of the value at `path` inside `shape`, or `anything` for a path that the schema does not know.
export function shapeAt(shape: Shape, ...path: Path): Shape {
  const descend = (outer: Shape, key: Key): Shape => {
    if (outer.kind === "record") return outer.fields.get(String(key))?.shape ?? anything;
    return outer.kind === "map" || outer.kind === "list" ? outer.of : anything;
  };
  return path.reduce(descend, shape);
}

// Returns whether `shape` is that of the proto message called `name`.
export const isRecordOf = (shape: Shape, name: string): boolean => shape.kind === "record" && shape.name === name;

// Calls `see` for a value and for every value inside it, outermost first. It does not go into a value for which `see`
// returns false.
export function visit(
  value: Value | undefined,
  shape: Shape,
  see: (value: Value, shape: Shape, path: Path) => boolean | void,
  path: Path = [],
): void {
  if (value == null || see(value, shape, path) === false) return;
  for (const [key, part] of entriesOf(value)) visit(part, shapeAt(shape, key), see, [...path, key]);
}

// Returns a copy of the value in which `change` has been applied to every text, number and bool.
export function transform(
  value: Value,
  shape: Shape,
  change: (value: Value, shape: Shape, path: Path) => Value,
): Value | undefined {
  let result: Value | undefined = value;
  visit(value, shape, (part, partShape, path) => {
    const changed = isContainer(part) ? part : change(part, partShape, path);
    if (changed !== part) result = put(result, path, changed);
  });
  return result;
}
