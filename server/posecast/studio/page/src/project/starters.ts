// New files. They are drafts like any other edit, until they are saved.
import { dict, textAt, unusedName } from "../json/value";
import { rigFileOf } from "./checks";
import { change, fileValue, step, useDocuments } from "./documents";
import { fileName, graphSuffix, isRig, relative, resolve, rigSuffix, stem } from "./paths";

export function unusedFile(beside: string, name: string, suffix: string): string {
  const files = [...useDocuments.getState().documents.keys()];
  const taken = files.filter((file) => file.endsWith(suffix)).map((file) => file.slice(0, -suffix.length));
  return unusedName(resolve(beside, name), taken) + suffix;
}

function newRig(model: string): string {
  const file = unusedFile(model, stem(model), rigSuffix);
  change({ file, path: [] }, dict({ model: fileName(model), clips: dict() }));
  return file;
}

// For a rig or a model. Returns its file.
export function newGraph(source: string): string {
  const file = unusedFile(source, stem(source), graphSuffix);
  const isItsRig = (rig: string): boolean => isRig(rig) && resolve(rig, textAt(fileValue(rig), "model")) === source;
  step(() => {
    const rig = isRig(source)
      ? source
      : ([...useDocuments.getState().documents.keys()].find(isItsRig) ?? newRig(source));
    const pose = dict({ machine: dict({ states: dict() }) });
    change({ file, path: [] }, dict({ rig: relative(file, rig), parameters: dict(), pose }));
  });
  return file;
}

// For a graph that names a bare model, which has no place for events or masks.
export function giveRigFile(graph: string): void {
  step(() => change({ file: graph, path: ["rig"] }, relative(graph, newRig(rigFileOf(graph)))));
}
