// The files as they are on disk: saving them, and noticing that others have.
import { create } from "zustand";
import { call, CallError, type StoredFile } from "../api";
import { decode, encode, fromBase64, plainUtf8, toBase64, type Encoding } from "../json/encoding";
import { documentOf, endGesture, rewriteHistory, useDocuments, type Documents } from "./documents";
import { isJson, isLayout } from "./paths";

interface Stored extends StoredFile {
  text: string;
  encoding: Encoding;
  error?: string; // Why it could not be read.
}

type StoredFiles = ReadonlyMap<string, Stored>;

const httpConflict = 409;

export const useDisk = create(() => ({
  models: [] as string[],
  stored: new Map() as StoredFiles, // What each document was last the same as.
  // What has taken the place of a file with unsaved changes. Undefined, if it has been removed.
  conflicts: new Map<string, Stored | undefined>(),
  revision: 0, // Rises when any file changes.
}));

let stamps = new Map<string, string>();
let turn: Promise<unknown> = Promise.resolve();

// A look at the disk must not overlap a save, or it would take that for someone else's.
function inTurn(work: () => Promise<void>): Promise<void> {
  const done = turn.then(work);
  turn = done.catch(() => undefined);
  return done;
}

export function unsavedIn(documents: Documents, stored: StoredFiles): string[] {
  return [...documents].filter(([file, { text }]) => text !== stored.get(file)?.text).map(([file]) => file);
}

export const unsavedFiles = (): string[] => unsavedIn(useDocuments.getState().documents, useDisk.getState().stored);

// In base64.
export function bytesOf(file: string): string {
  const text = useDocuments.getState().documents.get(file)?.text ?? "";
  return toBase64(encode(text, useDisk.getState().stored.get(file)?.encoding ?? plainUtf8));
}

function rebase(files: [string, Stored | undefined][]): void {
  const [stored, conflicts] = [new Map(useDisk.getState().stored), new Map(useDisk.getState().conflicts)];
  for (const [path, file] of files) {
    if (file) stored.set(path, file);
    else stored.delete(path);
    conflicts.delete(path);
  }
  useDisk.setState({ stored, conflicts });
}

function take(files: [string, Stored | undefined][]): void {
  if (files.length === 0) return;
  const documentIn = ({ path, text, error }: Stored) =>
    error === undefined ? documentOf(path, text) : { text, error };
  const parsed = files.map(([path, file]) => [path, file && documentIn(file)] as const);
  rebase(files);
  rewriteHistory((documents) => {
    for (const [path, document] of parsed) {
      if (document) documents.set(path, document);
      else documents.delete(path);
    }
  });
}

async function look(isThorough: boolean): Promise<void> {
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
  take(taken);
}

export const lookAtDisk = (): Promise<void> => inTurn(() => look(false));

export function settleConflict(path: string, keeps: "mine" | "theirs"): void {
  const theirs = useDisk.getState().conflicts.get(path);
  if (keeps === "mine") rebase([[path, theirs]]);
  else take([[path, theirs]]);
}

export function save(): Promise<void> {
  endGesture();
  return inTurn(async () => {
    const { documents } = useDocuments.getState();
    const { stored } = useDisk.getState();
    const files = unsavedFiles().map((path) => ({ path, bytes: bytesOf(path), hash: stored.get(path)?.hash ?? "" }));
    if (files.length === 0) return;
    const saved = await call("save", { files }).catch(async (error: unknown) => {
      if (error instanceof CallError && error.status === httpConflict) await look(true);
      throw error;
    });
    for (const file of saved.files) {
      const document = documents.get(file.path) ?? { text: "" };
      stamps.set(file.path, file.stamp);
      rebase([[file.path, { ...file, text: document.text, encoding: stored.get(file.path)?.encoding ?? plainUtf8 }]]);
      if (stored.has(file.path)) continue;
      // Undo removes no file from the disk, but it can empty a layout.
      const earliest = isLayout(file.path) ? documentOf(file.path, "{}\n") : document;
      rewriteHistory((each) => each.has(file.path) || each.set(file.path, earliest));
    }
  });
}
