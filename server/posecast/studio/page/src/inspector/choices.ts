// The names that a field may have, by the kind of thing that the schema says it names.
import { nodeIds, graphFiles } from "../graph/names";
import { enclosing, groupAround } from "../graph/tree";
import { clipNames } from "../graph/wiring";
import { keysAt, textsAt } from "../json/value";
import { masksOf } from "../masks/Masks";
import { rigFileOf, useChecks } from "../project/checks";
import { fileValue, lastKey, shapeOf, valueAt, type Place } from "../project/documents";
import { isLayout, relative } from "../project/paths";
import { shownFile } from "../view";

// A loose node is in a layout file, but names things as its graph would.
export const homeOf = ({ file }: Place): string => (isLayout(file) ? shownFile() : file);

export function choicesFor(kind: string | undefined, place: Place): string[] | undefined {
  const file = homeOf(place);
  switch (kind) {
    case "clip":
      return clipNames(file);
    case "joint":
      return useChecks
        .getState()
        .rigs.get(file)
        ?.joints.flatMap(({ name, hidden }) => (hidden ? [] : name));
    case "mask":
      return masksOf(file).map(lastKey);
    case "cue": {
      const cues = keysAt(fileValue(rigFileOf(file)), "cues");
      return cues.length > 0 ? cues : undefined;
    }
    case "state": {
      const states = keysAt(valueAt(enclosing(place, "MachineNode").at(-1) ?? place), "states");
      if (place.path.at(-3) === "transitions" && lastKey(place) === "to") return [...states, "exit"];
      return place.path.at(-2) === "from" ? ["*", ...states] : states;
    }
    case "group":
    case "sync_group":
    case "variation":
      return keysAt(fileValue(file), `${kind}s`);
    case "pose":
      return textsAt(groupAround(place), "poses");
    case "node":
      return nodeIds(file);
    case "graph":
      return graphFiles().flatMap((other) => (other === file ? [] : relative(file, other)));
    case undefined:
    default:
      return undefined;
  }
}

// For a text or a keyword.
export function choicesAt(place: Place): string[] | undefined {
  const shape = shapeOf(place);
  if (shape.kind === "keyword") return shape.keywords;
  return shape.kind === "text" ? choicesFor(shape.names, place) : undefined;
}
