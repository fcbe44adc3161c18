// Sends the open files to the runtime to be validated whenever they are edited, and stores the results. A *draft* is
// content that the runtime reads in place of a file on disk.
import { create } from "zustand";
import { call, type CheckResult, type ParameterType, type RigOutline } from "../api";
import { toBase64 } from "../json/base64";
import { encode, plainUtf8 } from "../json/encoding";
import { pathAt } from "../json/parse";
import { anything } from "../json/shape";
import { at, dict, keysAt, put, startsWith, textAt, type Path, type Value } from "../json/value";
import { write } from "../json/write";
import { base64Of, unsavedFiles, useDisk } from "./disk";
import { fileValue, useDocuments, type Documents, type JsonLocation } from "./documents";
import { isLayout, isRig, resolve } from "./paths";
import { showError, shownFile, useView } from "./view";

// An error or a warning, located at the value that it is about.
export interface Problem extends JsonLocation {
  line: number;
  isError: boolean;
  message: string;
}

// Holds the results of the latest check.
export const useChecks = create(() => ({
  problems: [] as Problem[],
  // The rig of each graph or rig file, from the last check in which that rig could be read.
  rigs: new Map<string, RigOutline>(),
  // The types of each graph's parameters and values, from the last check in which that graph compiled.
  types: new Map<string, Record<string, ParameterType>>(),
  previewed: "", // The file that the preview has been given.
  revision: 0, // Goes up whenever the preview may have changed.
  isBusy: false, // Whether a check is running.
}));

// Returns the rig file or the model file that the graph `file` refers to. If `file` is a rig file, it returns `file`.
export const rigFileOf = (file: string): string => (isRig(file) ? file : resolve(file, textAt(fileValue(file), "rig")));

// Returns the problems at or inside a location, leaving out those inside the paths in `except`.
export function problemsIn(problems: Problem[], { file, path }: JsonLocation, except: Path[] = []): Problem[] {
  const isIn = (problem: Problem, start: Path): boolean => startsWith(problem.path, start);
  return problems.filter((each) => each.file === file && isIn(each, path) && !except.some((part) => isIn(each, part)));
}

// Returns the problems at or inside a location, and renders the component again when they may have changed.
export const useProblems = (location: JsonLocation, except: Path[] = []): Problem[] =>
  problemsIn(
    useChecks((checks) => checks.problems),
    location,
    except,
  );

// Turns the runtime's findings, which have lines and columns, into problems that have paths.
function problemsOf({ findings }: CheckResult, documents: Documents): Problem[] {
  return findings.map(({ file, line, column, isError, message }) => {
    const syntax = documents.get(file)?.syntax;
    return { file, path: syntax && line > 0 ? pathAt(syntax, line, column) : [], line, isError, message };
  });
}

// Returns the open file, and then the child graph that the user has navigated into, if any. The child is checked alone
// too, to learn its own rig and types.
function filesToCheck(): string[] {
  return [...new Set([useView.getState().file, shownFile()])].filter((each) => each !== "");
}

// Returns drafts of a file and its rig without the parts that the studio edits. If a file has errors when it is first
// opened, checking these drafts still yields the joints and clips that the user needs to mend it.
function minimalDrafts(file: string): Record<string, string> {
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

// Checks the open files once, with their unsaved changes, and stores the results.
async function check(): Promise<void> {
  const { documents } = useDocuments.getState();
  const edited = unsavedFiles().filter((file) => !isLayout(file));
  const drafts = Object.fromEntries(edited.map((file) => [file, base64Of(file)]));
  const files = filesToCheck();
  const [rigs, types] = [new Map(useChecks.getState().rigs), new Map(useChecks.getState().types)];
  const problems = new Map<string, Problem>();
  for (const file of files) {
    const previews = file === files[0];
    const attached = Object.fromEntries(previews ? useView.getState().attached : []);
    const checked = await call("check", { file, drafts, previews, attached });
    const isNew = !rigs.has(file) || (previews && file !== useChecks.getState().previewed);
    const { rig } =
      !checked.rig && isNew
        ? await call("check", { file, drafts: minimalDrafts(file), previews, attached: {} })
        : checked;
    if (rig) rigs.set(file, rig).set(rigFileOf(file), rig);
    if (checked.types) types.set(file, checked.types);
    for (const problem of problemsOf(checked, documents)) problems.set(JSON.stringify(problem), problem);
  }
  const revision = useChecks.getState().revision + 1;
  useChecks.setState({ problems: [...problems.values()], rigs, types, previewed: files[0] ?? "", revision });
}

// Runs a check now, and again whenever anything that the runtime reads changes. Only one check runs at a time.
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
    await Promise.resolve(); // Lets the rest of the current edit finish first.
    for (let now = inputs(); isStale(now); now = inputs()) {
      checked = now;
      await check().catch(showError);
    }
    useChecks.setState({ isBusy: false });
  };
  for (const store of [useDocuments, useDisk, useView]) store.subscribe(() => void catchUp());
  void catchUp();
}
