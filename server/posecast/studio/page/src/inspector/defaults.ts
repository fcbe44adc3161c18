// What a field means while it is left out.
import { recordsIn } from "../graph/names";
import { at, textAt, type Value } from "../json/value";
import { above, fileValue, lastKey, rootOf, shapeOf, valueAt, type Place } from "../project/documents";

// For a field of a variation's node: what its parents have, or else the node itself.
function inheritedAt({ file, path }: Place): Value | undefined {
  const [section, variation, key, id = "", ...field] = path;
  if (section !== "variations" || key !== "nodes") return undefined;
  const variations = at(fileValue(file), "variations");
  const line = new Set([String(variation)]);
  for (const name of line) line.add(textAt(variations, name, "parent"));
  const parents = [...line].slice(1).map((name) => at(variations, name, "nodes", id));
  const nodes = recordsIn(rootOf(file), "Node").map(valueAt);
  const own = nodes.find((node) => textAt(node, "id") === id);
  return [...parents, own].map((node) => at(node, ...field)).find((value) => value !== undefined);
}

// These have no keyword that goes without saying. Any other field's is its first.
const neededKeywords = ["type", "foot"];

export function defaultAt(place: Place, description = ""): string | undefined {
  const inherited = textAt(inheritedAt(place));
  if (inherited !== "") return inherited;
  const stated = /Default: (.+?)\.(\s|$)/.exec(description)?.[1]?.replace(/[`"]/g, "");
  const shape = shapeOf(place);
  return (
    stated ?? (shape.kind === "keyword" && !neededKeywords.includes(lastKey(place)) ? shape.keywords[0] : undefined)
  );
}

export function isOnByDefault(place: Place, description = ""): boolean {
  const [isOn, unless] = /^true(?:, unless it has a (\w+))?/.exec(defaultAt(place, description) ?? "") ?? [];
  return isOn !== undefined && !(unless && at(valueAt(above(place)), unless) !== undefined);
}
