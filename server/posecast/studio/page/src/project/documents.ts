// Holds the files as they are being edited, with the undo history. A document's text is its only source of truth: an
// edit is written into the text, and the syntax tree and the value are then parsed from the text.
import { create } from "zustand";
import { messageOf } from "../api";
import { parse } from "../json/parse";
import { read } from "../json/read";
import { shapeAt, type Shape } from "../json/shape";
import {
  at,
  dictAt,
  listAt,
  pointerOf,
  put,
  renamed,
  samePath,
  type Path,
  type Syntax,
  type Value,
} from "../json/value";
import { write } from "../json/write";
import { shapeOfFile } from "./about";

// One file as it is being edited. It is immutable, so an edit makes a new document.
export interface Document {
  text: string;
  syntax?: Syntax; // The syntax tree of `text`, which lets an edit keep the file's comments and formatting.
  value?: Value; // The JSON value that `text` holds.
  error?: string; // The reason why the text could not be parsed. There is then no syntax and no value.
}

// Maps each file's path to its document.
export type Documents = ReadonlyMap<string, Document>;

// Says where a value is: in which file, and under which keys. The value need not exist.
export interface JsonLocation {
  file: string;
  path: Path;
}

const maxUndoSteps = 500;

// Holds the current documents, and the earlier and later sets of them that undo and redo go to.
export const useDocuments = create(() => ({
  documents: new Map() as Documents,
  past: [] as Documents[],
  future: [] as Documents[],
}));

// Parses a file's text. A syntax error is kept in the document, and is not thrown.
export function parseDocument(file: string, text: string): Document {
  try {
    const syntax = parse(text);
    return { text, syntax, value: read(syntax, shapeOfFile(file)) };
  } catch (error) {
    return { text, error: messageOf(error) };
  }
}

// Returns the location of a descendant, by appending the keys in `more` to the path.
export const childOf = ({ file, path }: JsonLocation, ...more: Path): JsonLocation => ({
  file,
  path: [...path, ...more],
});
// Returns the location of an ancestor, by dropping the last `levels` keys from the path.
export const parentOf = ({ file, path }: JsonLocation, levels = 1): JsonLocation => ({
  file,
  path: path.slice(0, -levels),
});
// Returns whether `a` and `b` are both defined and name the same value.
export const sameLocation = (a: JsonLocation | undefined, b: JsonLocation | undefined): boolean =>
  a !== undefined && a.file === b?.file && samePath(a.path, b.path);

// Returns the last key of a location's path, or "" for the root of a file.
export const lastKey = ({ path }: JsonLocation): string => String(path.at(-1) ?? "");
// Returns the location of a file's top-level value.
export const rootOf = (file: string): JsonLocation => ({ file, path: [] });

// Returns a whole file's current value, or undefined if the file is missing or has a syntax error.
export const fileValue = (file: string): Value | undefined => useDocuments.getState().documents.get(file)?.value;
// Returns the current value at a location, or undefined if there is none.
export const valueAt = ({ file, path }: JsonLocation): Value | undefined => at(fileValue(file), ...path);
// Returns the shape (the type in the file's schema) of the value at a location.
export const shapeOf = ({ file, path }: JsonLocation): Shape => shapeAt(shapeOfFile(file), ...path);

// Returns the value at a location, and re-renders the component when that value changes.
export function useValue({ file, path }: JsonLocation): Value | undefined {
  return useDocuments(({ documents }) => at(documents.get(file)?.value, ...path));
}

// The name of the gesture, such as a drag or some typing, that made the last undo step. Further changes with the same
// name join that step.
let gesture: string | undefined;
let isInStep = false; // Whether asUndoStep() is running. A nested call is part of the outer call's step.

// Runs `edit`, and makes all that it changes one undo step. `name` identifies a gesture, such as a drag: consecutive
// steps with the same `name` are merged. If `edit` throws, its changes are rolled back.
export function asUndoStep(edit: () => void, name?: string): void {
  if (isInStep) return edit();
  const before = useDocuments.getState();
  isInStep = true;
  try {
    edit();
  } catch (error) {
    useDocuments.setState(before);
    throw error;
  } finally {
    isInStep = false;
  }
  if (useDocuments.getState().documents === before.documents) return;
  const joins = name !== undefined && name === gesture;
  useDocuments.setState({
    past: joins ? before.past : [...before.past, before.documents].slice(-maxUndoSteps),
    future: [],
  });
  gesture = name;
}

// Ends the current drag or typing, so that the next change starts a new undo step.
export function endGesture(): void {
  gesture = undefined;
}

// Returns a copy of the document `old` with `value` at the given location. Throws if `old` has a syntax error.
function applyEdit(
  old: Document | undefined,
  { file, path }: JsonLocation,
  value: Value | undefined,
): Document | undefined {
  const whole = put(old?.value, path, value);
  if (whole === undefined || whole === old?.value) return old;
  if (old?.error !== undefined) throw new Error(`${file} cannot be edited here until it is mended: ${old.error}`);
  return parseDocument(file, write(whole, shapeOfFile(file), old?.syntax));
}

// Makes `document` the current document of `file` in one undo step, unless the text is unchanged. `name` is the
// gesture's name, as for asUndoStep().
function commit(file: string, document: Document | undefined, name?: string): void {
  const { documents } = useDocuments.getState();
  if (!document || document.text === documents.get(file)?.text) return;
  asUndoStep(() => useDocuments.setState({ documents: new Map(documents).set(file, document) }), name);
}

// Sets the value at a location, and creates the file if it is new. An undefined `value` removes the value that is
// there.
export function change(location: JsonLocation, value: Value | undefined): void {
  commit(location.file, applyEdit(useDocuments.getState().documents.get(location.file), location, value));
}

// Sets a value for one keystroke of some typing, or for one move of a drag. Each call starts again from the text as it
// was before the gesture, so that a field which is briefly empty keeps its position and its comments.
export function changeInGesture(location: JsonLocation, value: Value | undefined): void {
  const { documents, past } = useDocuments.getState();
  const name = location.file + pointerOf(location.path);
  const start = name === gesture ? past.at(-1) : documents;
  commit(location.file, applyEdit(start?.get(location.file), location, value), name);
}

// Renames a key of a map, if the map has that key. A member that already had the new key is dropped.
export function renameKey(map: JsonLocation, from: string, to: string): void {
  const members = dictAt(valueAt(map));
  if (from !== to && members.has(from)) change(map, renamed(dictAt(put(members, [to], undefined)), from, to));
}

// Removes the document of a file that has never been saved.
export function discardDraft(file: string): void {
  const documents = new Map(useDocuments.getState().documents);
  if (documents.delete(file)) asUndoStep(() => useDocuments.setState({ documents }));
}

// Appends a value to a list, and returns the new element's location.
export function append(list: JsonLocation, value: Value): JsonLocation {
  const location = childOf(list, listAt(valueAt(list)).length);
  change(location, value);
  return location;
}

export function undo(): void {
  const { documents, past, future } = useDocuments.getState();
  const earlier = past.at(-1);
  if (earlier) useDocuments.setState({ documents: earlier, past: past.slice(0, -1), future: [documents, ...future] });
  endGesture();
}

export function redo(): void {
  const { documents, past, future } = useDocuments.getState();
  if (future[0]) useDocuments.setState({ documents: future[0], past: [...past, documents], future: future.slice(1) });
  endGesture();
}

// Applies `rewrite` to the current documents and to every undo and redo step, so that undo never reverts something that
// happened on disk.
export function rewriteHistory(rewrite: (documents: Map<string, Document>) => void): void {
  const rewritten = (documents: Documents): Documents => {
    const copy = new Map(documents);
    rewrite(copy);
    return copy;
  };
  useDocuments.setState(({ documents, past, future }) => ({
    documents: rewritten(documents),
    past: past.map(rewritten),
    future: future.map(rewritten),
  }));
}
