// Tracks the files as they are on disk: it saves them, and notices when another program has changed them.
import { create } from "zustand";
import { call, CallError, type StoredFile } from "../api";
import { fromBase64, toBase64 } from "../json/base64";
import { decode, encode, plainUtf8, type Encoding } from "../json/encoding";
import { parseDocument, endGesture, rewriteHistory, useDocuments, type Documents } from "./documents";
import { isJson, isLayout } from "./paths";

// One version of a file on disk, with its text.
interface Stored extends StoredFile {
  text: string;
  encoding: Encoding;
  error?: string; // The reason why the file could not be read.
}

// Maps each file's path to its version on disk.
type StoredFiles = ReadonlyMap<string, Stored>;

const httpConflict = 409;

// Holds what the page knows of the folder on disk.
export const useDisk = create(() => ({
  models: [] as string[], // The paths of the model files.
  stored: new Map() as StoredFiles, // The version on disk that each document was loaded from or saved as.
  // The new version on disk of each file that also has unsaved changes. It is undefined if the file has been removed.
  conflicts: new Map<string, Stored | undefined>(),
  revision: 0, // Goes up whenever any file changes on disk.
}));

// The stamp of each file at the last scan. A stamp is a string that changes whenever its file does.
let stamps = new Map<string, string>();
let queue: Promise<unknown> = Promise.resolve(); // Settles when all the work given to enqueue() has finished.

// Runs `work` after all the work that was queued before it. A scan must not overlap a save, or it would mistake the
// save for someone else's change.
function enqueue(work: () => Promise<void>): Promise<void> {
  const done = queue.then(work);
  queue = done.catch(() => undefined);
  return done;
}

// Returns the paths of the files whose documents differ from their versions on disk.
export function unsavedIn(documents: Documents, stored: StoredFiles): string[] {
  return [...documents].filter(([file, { text }]) => text !== stored.get(file)?.text).map(([file]) => file);
}

// Returns the paths of the files that have unsaved changes now.
export const unsavedFiles = (): string[] => unsavedIn(useDocuments.getState().documents, useDisk.getState().stored);

// Returns the bytes that saving a document would write, in its file's own encoding, as base64.
export function base64Of(file: string): string {
  const text = useDocuments.getState().documents.get(file)?.text ?? "";
  return toBase64(encode(text, useDisk.getState().stored.get(file)?.encoding ?? plainUtf8));
}

// Records each file's version on disk (undefined if it was removed), and clears its conflict. The documents stay as
// they are.
function setStoredVersions(files: [string, Stored | undefined][]): void {
  const [stored, conflicts] = [new Map(useDisk.getState().stored), new Map(useDisk.getState().conflicts)];
  for (const [path, file] of files) {
    if (file) stored.set(path, file);
    else stored.delete(path);
    conflicts.delete(path);
  }
  useDisk.setState({ stored, conflicts });
}

// Replaces each file's document with the given version from disk, in the undo history too. An undefined version removes
// the document.
function adoptFromDisk(files: [string, Stored | undefined][]): void {
  if (files.length === 0) return;
  const documentIn = ({ path, text, error }: Stored) =>
    error === undefined ? parseDocument(path, text) : { text, error };
  const parsed = files.map(([path, file]) => [path, file && documentIn(file)] as const);
  setStoredVersions(files);
  rewriteHistory((documents) => {
    for (const [path, document] of parsed) {
      if (document) documents.set(path, document);
      else documents.delete(path);
    }
  });
}

// Reads the files whose stamps have changed, or every file if `isThorough`. A changed file replaces its document,
// unless that has unsaved changes, in which case it becomes a conflict.
async function scanDisk(isThorough: boolean): Promise<void> {
  const listed = new Map((await call("list", {})).files.map(({ path, stamp }) => [path, stamp]));
  const isChanged = (path: string): boolean => isThorough || listed.get(path) !== stamps.get(path);
  const changed = [...new Set([...listed.keys(), ...stamps.keys()])].filter(isChanged);
  if (changed.length === 0) return;
  const { files } = await call("read", { paths: changed.filter((path) => isJson(path) && listed.has(path)) });
  stamps = listed;

  const found = new Map(files.map(({ bytes, ...file }) => [file.path, { ...file, ...decode(fromBase64(bytes)) }]));
  const { stored, revision } = useDisk.getState();
  const conflicts = new Map(useDisk.getState().conflicts);
  const unsaved = new Set(unsavedFiles());
  const taken: [string, Stored | undefined][] = [];
  for (const path of changed.filter(isJson)) {
    const file = found.get(path);
    if (file?.hash === stored.get(path)?.hash) conflicts.delete(path);
    else if (unsaved.has(path)) conflicts.set(path, file);
    else taken.push([path, file]);
  }
  useDisk.setState({ conflicts, models: [...listed.keys()].filter((path) => !isJson(path)), revision: revision + 1 });
  adoptFromDisk(taken);
}

// Reloads the files that have changed on disk since the last scan. A file with unsaved changes becomes a conflict.
export const pollDisk = (): Promise<void> => enqueue(() => scanDisk(false));

// Resolves a conflict by keeping either the unsaved document ("mine") or the version on disk ("theirs").
export function resolveConflict(path: string, keeps: "mine" | "theirs"): void {
  const theirs = useDisk.getState().conflicts.get(path);
  if (keeps === "mine") setStoredVersions([[path, theirs]]);
  else adoptFromDisk([[path, theirs]]);
}

// Saves every unsaved document. Fails, and records a conflict, if one of those files has changed on disk.
export function save(): Promise<void> {
  endGesture();
  return enqueue(async () => {
    const { documents } = useDocuments.getState();
    const { stored } = useDisk.getState();
    const files = unsavedFiles().map((path) => ({ path, bytes: base64Of(path), hash: stored.get(path)?.hash ?? "" }));
    if (files.length === 0) return;
    const saved = await call("save", { files }).catch(async (error: unknown) => {
      if (error instanceof CallError && error.status === httpConflict) await scanDisk(true);
      throw error;
    });
    for (const file of saved.files) {
      const document = documents.get(file.path) ?? { text: "" };
      stamps.set(file.path, file.stamp);
      setStoredVersions([
        [file.path, { ...file, text: document.text, encoding: stored.get(file.path)?.encoding ?? plainUtf8 }],
      ]);
      if (stored.has(file.path)) continue;
      // Undo never deletes a file from the disk, so a new file is added to the earlier history too. A new layout is
      // empty there, so that undo can still revert its node positions.
      const earliest = isLayout(file.path) ? parseDocument(file.path, "{}\n") : document;
      rewriteHistory((each) => each.has(file.path) || each.set(file.path, earliest));
    }
  });
}
