// What the runtime makes of the open files, kept up to date as they are edited.
import { create } from "zustand";
import { call, type Checked, type ParameterType, type RigOutline } from "../api";
import { encode, plainUtf8, toBase64 } from "../json/encoding";
import { anything } from "../json/shape";
import { pathAt } from "../json/syntax";
import { at, dict, keysAt, put, startsWith, textAt, type Path, type Value } from "../json/value";
import { write } from "../json/write";
import { complain, shownFile, useView } from "../view";
import { bytesOf, unsavedFiles, useDisk } from "./disk";
import { fileValue, useDocuments, type Documents, type Place } from "./documents";
import { isLayout, isRig, resolve } from "./paths";

export interface Problem extends Place {
  line: number;
  isError: boolean;
  message: string;
}

export const useChecks = create(() => ({
  problems: [] as Problem[],
  // By graph or rig file, as of the last time that each could be read.
  rigs: new Map<string, RigOutline>(),
  types: new Map<string, Record<string, ParameterType>>(),
  previewed: "",
  revision: 0, // Rises when the preview may have changed.
  isBusy: false,
}));

export const rigFileOf = (file: string): string => (isRig(file) ? file : resolve(file, textAt(fileValue(file), "rig")));

export function problemsIn(problems: Problem[], { file, path }: Place, except: Path[] = []): Problem[] {
  const isIn = (problem: Problem, start: Path): boolean => startsWith(problem.path, start);
  return problems.filter((each) => each.file === file && isIn(each, path) && !except.some((part) => isIn(each, part)));
}

export const useProblems = (place: Place, except: Path[] = []): Problem[] =>
  problemsIn(
    useChecks((checks) => checks.problems),
    place,
    except,
  );

function problemsOf({ findings }: Checked, documents: Documents): Problem[] {
  return findings.map(({ file, line, column, isError, message }) => {
    const syntax = documents.get(file)?.syntax;
    return { file, path: syntax && line > 0 ? pathAt(syntax, line, column) : [], line, isError, message };
  });
}

// The open file first. A child that is being looked into is also checked alone, for its own rig and types.
function filesToCheck(): string[] {
  return [...new Set([useView.getState().file, shownFile()])].filter((each) => each !== "");
}

// Drafts without the parts that are edited here. If a file has errors from the start, these give it the joints and clips
// that it takes to mend them.
function bareDrafts(file: string): Record<string, string> {
  const rigFile = rigFileOf(file);
  const clipParts = keysAt(fileValue(rigFile), "clips").flatMap((clip) =>
    ["tracks", "curves"].map((key) => ["clips", clip, key]),
  );
  const parts = [...["masks", "sockets", "hitboxes", "cues", "ragdoll"].map((key) => [key]), ...clipParts];
  const drafts = new Map([
    [file, dict({ rig: at(fileValue(file), "rig"), pose: dict({ rest: dict() }) })],
    [rigFile, parts.reduce((rig, path) => put(rig, path, undefined), fileValue(rigFile))],
  ]);
  const bytes = (value: Value): string => toBase64(encode(write(value, anything), plainUtf8));
  return Object.fromEntries([...drafts].flatMap(([name, value]) => (value ? [[name, bytes(value)]] : [])));
}

async function check(): Promise<void> {
  const { documents } = useDocuments.getState();
  const edited = unsavedFiles().filter((file) => !isLayout(file));
  const drafts = Object.fromEntries(edited.map((file) => [file, bytesOf(file)]));
  const files = filesToCheck();
  const [rigs, types] = [new Map(useChecks.getState().rigs), new Map(useChecks.getState().types)];
  const problems = new Map<string, Problem>();
  for (const file of files) {
    const previews = file === files[0];
    const attached = Object.fromEntries(previews ? useView.getState().attached : []);
    const checked = await call("check", { file, drafts, previews, attached });
    const isNew = !rigs.has(file) || (previews && file !== useChecks.getState().previewed);
    const { rig } =
      !checked.rig && isNew ? await call("check", { file, drafts: bareDrafts(file), previews, attached: {} }) : checked;
    if (rig) rigs.set(file, rig).set(rigFileOf(file), rig);
    if (checked.types) types.set(file, checked.types);
    for (const problem of problemsOf(checked, documents)) problems.set(JSON.stringify(problem), problem);
  }
  const revision = useChecks.getState().revision + 1;
  useChecks.setState({ problems: [...problems.values()], rigs, types, previewed: files[0] ?? "", revision });
}

// Checks again whenever something that the runtime reads has changed, one check at a time.
export function keepChecking(): void {
  let checked: unknown[] = [];
  const inputs = (): unknown[] => {
    const read = [...useDocuments.getState().documents].filter(([file]) => !isLayout(file)).flat();
    return [useDisk.getState().revision, useView.getState().attached, ...filesToCheck(), ...read];
  };
  const isStale = (now: unknown[]): boolean =>
    now.length !== checked.length || now.some((each, i) => each !== checked[i]);
  const catchUp = async (): Promise<void> => {
    if (useChecks.getState().isBusy || !isStale(inputs())) return;
    useChecks.setState({ isBusy: true });
    await Promise.resolve(); // Until the rest of the step is done.
    for (let now = inputs(); isStale(now); now = inputs()) {
      checked = now;
      await check().catch(complain);
    }
    useChecks.setState({ isBusy: false });
  };
  for (const store of [useDocuments, useDisk, useView]) store.subscribe(() => void catchUp());
  void catchUp();
}
