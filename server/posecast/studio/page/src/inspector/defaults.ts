// Finds the default value of a field that a file omits. The defaults are options in the proto files, which the schemas
// carry.
import { recordsIn } from "../graph/names";
import type { Field } from "../json/shape";
import { at, textAt, type Value } from "../json/value";
import { parentOf, fileValue, lastKey, rootOf, shapeOf, valueAt, type JsonLocation } from "../project/documents";

// Returns the value that a field of a variation's override inherits. It comes from the nearest parent variation that
// sets the field, or else from the node itself. Returns undefined for a location outside an override.
function inheritedAt({ file, path }: JsonLocation): Value | undefined {
  const [section, variation, key, id = "", ...field] = path;
  if (section !== "variations" || key !== "nodes") return undefined;
  const variations = at(fileValue(file), "variations");
  const lineage = new Set([String(variation)]);
  for (const name of lineage) lineage.add(textAt(variations, name, "parent"));
  const parents = [...lineage].slice(1).map((name) => at(variations, name, "nodes", id));
  const nodes = recordsIn(rootOf(file), "Node").map(valueAt);
  const own = nodes.find((node) => textAt(node, "id") === id);
  return [...parents, own].map((node) => at(node, ...field)).find((value) => value !== undefined);
}

// Returns what the schema declares about the field at a location, if that is a field of a message.
function fieldAt(location: JsonLocation): Field | undefined {
  const owner = shapeOf(parentOf(location));
  return owner.kind === "record" ? owner.fields.get(lastKey(location)) : undefined;
}

// Returns the placeholder text for the field at `location` while it is omitted, or undefined if the field has no
// default.
export function defaultAt(location: JsonLocation): string | undefined {
  const inherited = textAt(inheritedAt(location));
  if (inherited !== "") return inherited;
  const { defaultText, defaultValue } = fieldAt(location) ?? {};
  return defaultText ?? (Array.isArray(defaultValue) ? `[${defaultValue.join(", ")}]` : defaultValue?.toString());
}

// Returns whether a bool field counts as true while it is left out.
export function isOnByDefault(location: JsonLocation): boolean {
  const inherited = inheritedAt(location);
  if (inherited !== undefined) return inherited === true;
  const { defaultValue, defaultFalseWith } = fieldAt(location) ?? {};
  return (
    defaultValue === true && !(defaultFalseWith && at(valueAt(parentOf(location)), defaultFalseWith) !== undefined)
  );
}
