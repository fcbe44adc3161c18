// Lists the names that a field can choose from, according to the kind of thing that the schema says it refers to.
import { nodeIds, graphFiles } from "../graph/names";
import { enclosing, groupAround } from "../graph/tree";
import { clipNames } from "../graph/wiring";
import { keysAt, textsAt } from "../json/value";
import { masksOf } from "../masks/Masks";
import { rigFileOf, useChecks } from "../project/checks";
import { fileValue, lastKey, shapeOf, valueAt, type JsonLocation } from "../project/documents";
import { isLayout, relative } from "../project/paths";
import { shownFile } from "../project/view";

// Returns the file in which the names at a location are looked up. A loose (unconnected) node is stored in a layout
// file, but uses the names of its graph.
export const namingFileOf = ({ file }: JsonLocation): string => (isLayout(file) ? shownFile() : file);

// Returns the names of one kind, such as "clip", that can be used at a location. Returns undefined if any text will do.
export function choicesFor(kind: string | undefined, location: JsonLocation): string[] | undefined {
  const file = namingFileOf(location);
  switch (kind) {
    case "clip":
      return clipNames(file);
    case "joint":
      return useChecks
        .getState()
        .rigs.get(file)
        ?.joints.flatMap(({ name, hidden }) => (hidden ? [] : name));
    case "morph":
      return useChecks.getState().rigs.get(file)?.morphs;
    case "socket":
      return useChecks.getState().rigs.get(file)?.sockets;
    case "mask":
      return masksOf(file).map(lastKey);
    case "cue": {
      const cues = keysAt(fileValue(rigFileOf(file)), "cues");
      return cues.length > 0 ? cues : undefined;
    }
    case "state": {
      const states = keysAt(valueAt(enclosing(location, "MachineNode").at(-1) ?? location), "states");
      if (location.path.at(-3) === "transitions" && lastKey(location) === "to") return [...states, "exit"];
      return location.path.at(-2) === "from" ? ["*", ...states] : states;
    }
    case "group":
    case "sync_group":
    case "variation":
      return keysAt(fileValue(file), `${kind}s`);
    case "pose":
      return textsAt(groupAround(location), "poses");
    case "node":
      return nodeIds(file);
    case "graph":
      return graphFiles().flatMap((other) => (other === file ? [] : relative(file, other)));
    case undefined:
    default:
      return undefined;
  }
}

// Returns the choices for the string or enum field at `location`, or undefined if any text will do.
export function choicesAt(location: JsonLocation): string[] | undefined {
  const shape = shapeOf(location);
  if (shape.kind === "keyword") return shape.keywords;
  return shape.kind === "text" ? choicesFor(shape.names, location) : undefined;
}
