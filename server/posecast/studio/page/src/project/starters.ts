// Makes new graph and rig files. Like any other edit, they exist only in the page until they are saved.
import { dict, textAt, unusedName } from "../json/value";
import { rigFileOf } from "./checks";
import { change, fileValue, asUndoStep, useDocuments } from "./documents";
import { fileName, graphSuffix, isRig, relative, resolve, rigSuffix, stem } from "./paths";

// Returns a path for a new file in the same folder as `beside`, with a number added to `name` if that is taken.
export function unusedFile(beside: string, name: string, suffix: string): string {
  const files = [...useDocuments.getState().documents.keys()];
  const taken = files.filter((file) => file.endsWith(suffix)).map((file) => file.slice(0, -suffix.length));
  return unusedName(resolve(beside, name), taken) + suffix;
}

// Makes a rig file for a model, and returns its path.
function newRig(model: string): string {
  const file = unusedFile(model, stem(model), rigSuffix);
  change({ file, path: [] }, dict({ model: fileName(model), clips: dict() }));
  return file;
}

// Makes a graph for a rig or a model, and returns its path. A model that has no rig file yet gets one.
export function newGraph(source: string): string {
  const file = unusedFile(source, stem(source), graphSuffix);
  const isItsRig = (rig: string): boolean => isRig(rig) && resolve(rig, textAt(fileValue(rig), "model")) === source;
  asUndoStep(() => {
    const rig = isRig(source)
      ? source
      : ([...useDocuments.getState().documents.keys()].find(isItsRig) ?? newRig(source));
    const pose = dict({ machine: dict({ states: dict() }) });
    change({ file, path: [] }, dict({ rig: relative(file, rig), parameters: dict(), pose }));
  });
  return file;
}

// Creates a rig file for a graph whose "rig" is a model file, and points the graph at the new file, so that there is
// somewhere to put events and masks.
export function giveRigFile(graph: string): void {
  asUndoStep(() => change({ file: graph, path: ["rig"] }, relative(graph, newRig(rigFileOf(graph)))));
}
