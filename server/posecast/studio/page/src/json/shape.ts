// What may stand where in a file, from the JSON Schemas that are generated from the proto files.
import { entriesOf, isContainer, put, type Key, type Path, type Value } from "./value";

// `names` is the kind of thing that a text names, or a map's keys do: see authoring.proto.
export type Shape =
  | RecordShape
  | { kind: "map"; of: Shape; names?: string }
  | { kind: "list"; of: Shape }
  | { kind: "text"; names?: string }
  | { kind: "keyword"; keywords: string[] }
  | { kind: "expression" | "number" | "bool" | "any" };

export interface RecordShape {
  kind: "record";
  name: string;
  description: string;
  fields: Map<string, Field>;
  oneofs: Map<string, string[]>;
  shorthand?: Path;
}

export interface Field {
  shape: Shape;
  description: string;
}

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
  "x-names"?: string;
  "x-oneofs"?: Record<string, string[]>;
  "x-shorthand"?: string;
}

export const anything: Shape = { kind: "any" };

export function record(name: string, fields: Record<string, Shape> = {}): RecordShape {
  const described = Object.entries(fields).map(([key, shape]) => [key, { shape, description: "" }] as const);
  return { kind: "record", name, description: "", fields: new Map(described), oneofs: new Map() };
}

export function shapeOfSchema(root: Schema, rootName: string): Shape {
  const records = new Map<string, RecordShape>();

  const recordOf = (schema: Schema, name: string, description: string): RecordShape => {
    const oneofs = new Map(Object.entries(schema["x-oneofs"] ?? {}));
    const shape = { ...record(name), description, oneofs, shorthand: schema["x-shorthand"]?.split(".") };
    records.set(name, shape); // Before its fields, which may hold it.
    for (const [key, field] of Object.entries(schema.properties ?? {})) {
      if (key === "$schema" || key === "version") continue;
      shape.fields.set(key, { shape: convert(field), description: field.description ?? "" });
    }
    return shape;
  };

  const convert = (schema: Schema, names = schema["x-names"], name = rootName, description = ""): Shape => {
    if (schema.$ref) {
      const target = schema.$ref.replace("#/definitions/", "");
      const definition = root.definitions?.[target] ?? {};
      return records.get(target) ?? convert(definition, undefined, target, definition.description);
    }
    // The first of several is the long form.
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

export function shapeAt(shape: Shape, ...path: Path): Shape {
  const step = (outer: Shape, key: Key): Shape => {
    if (outer.kind === "record") return outer.fields.get(String(key))?.shape ?? anything;
    return outer.kind === "map" || outer.kind === "list" ? outer.of : anything;
  };
  return path.reduce(step, shape);
}

export const isRecordOf = (shape: Shape, name: string): boolean => shape.kind === "record" && shape.name === name;

// Calls `see` for a value and all inside it, outermost first. It goes no deeper where that returns false.
export function visit(
  value: Value | undefined,
  shape: Shape,
  see: (value: Value, shape: Shape, path: Path) => boolean | void,
  path: Path = [],
): void {
  if (value == null || see(value, shape, path) === false) return;
  for (const [key, part] of entriesOf(value)) visit(part, shapeAt(shape, key), see, [...path, key]);
}

// Replaces each text, number and bool with what `change` makes of it.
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
