// The files as they are being edited, and the way back. A document is its text: all else is read from that.
import { create } from "zustand";
import { messageOf } from "../api";
import { read } from "../json/read";
import { shapeAt, type Shape } from "../json/shape";
import { parse, type Syntax } from "../json/syntax";
import { at, dictAt, listAt, pointerOf, put, renamed, samePath, type Path, type Value } from "../json/value";
import { write } from "../json/write";
import { shapeOfFile } from "./about";

export interface Document {
  text: string;
  syntax?: Syntax;
  value?: Value;
  error?: string; // Why it has neither.
}

export type Documents = ReadonlyMap<string, Document>;

export interface Place {
  file: string;
  path: Path;
}

const mostUndos = 500;

export const useDocuments = create(() => ({
  documents: new Map() as Documents,
  past: [] as Documents[],
  future: [] as Documents[],
}));

export function documentOf(file: string, text: string): Document {
  try {
    const syntax = parse(text);
    return { text, syntax, value: read(syntax, shapeOfFile(file)) };
  } catch (error) {
    return { text, error: messageOf(error) };
  }
}

export const inside = ({ file, path }: Place, ...more: Path): Place => ({ file, path: [...path, ...more] });
export const above = ({ file, path }: Place, levels = 1): Place => ({ file, path: path.slice(0, -levels) });
export const samePlace = (a: Place | undefined, b: Place | undefined): boolean =>
  a !== undefined && a.file === b?.file && samePath(a.path, b.path);

export const lastKey = ({ path }: Place): string => String(path.at(-1) ?? "");
export const rootOf = (file: string): Place => ({ file, path: [] });

export const fileValue = (file: string): Value | undefined => useDocuments.getState().documents.get(file)?.value;
export const valueAt = ({ file, path }: Place): Value | undefined => at(fileValue(file), ...path);
export const shapeOf = ({ file, path }: Place): Shape => shapeAt(shapeOfFile(file), ...path);

export function useValue({ file, path }: Place): Value | undefined {
  return useDocuments(({ documents }) => at(documents.get(file)?.value, ...path));
}

let gesture: string | undefined; // Of the last step, which further changes of that name join.
let isInStep = false;

// Whatever `edit` changes is undone as one, and with the step before if that had the same `name`.
export function step(edit: () => void, name?: string): void {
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
    past: joins ? before.past : [...before.past, before.documents].slice(-mostUndos),
    future: [],
  });
  gesture = name;
}

export function endGesture(): void {
  gesture = undefined;
}

function edited(old: Document | undefined, { file, path }: Place, value: Value | undefined): Document | undefined {
  const whole = put(old?.value, path, value);
  if (whole === undefined || whole === old?.value) return old;
  if (old?.error !== undefined) throw new Error(`${file} cannot be edited here until it is mended: ${old.error}`);
  return documentOf(file, write(whole, shapeOfFile(file), old?.syntax));
}

function keep(file: string, document: Document | undefined, name?: string): void {
  const { documents } = useDocuments.getState();
  if (!document || document.text === documents.get(file)?.text) return;
  step(() => useDocuments.setState({ documents: new Map(documents).set(file, document) }), name);
}

// Makes the file if it is new. An undefined `value` removes the one that is there.
export function change(place: Place, value: Value | undefined): void {
  keep(place.file, edited(useDocuments.getState().documents.get(place.file), place, value));
}

// For each key of some typing, or each move of a drag. It starts from the text as it was before the first of them, so
// that a field which is empty on the way keeps its place and its comments.
export function adjust(place: Place, value: Value | undefined): void {
  const { documents, past } = useDocuments.getState();
  const name = place.file + pointerOf(place.path);
  const start = name === gesture ? past.at(-1) : documents;
  keep(place.file, edited(start?.get(place.file), place, value), name);
}

// If the map has that key. What had the new one is dropped.
export function renameKey(map: Place, from: string, to: string): void {
  const members = dictAt(valueAt(map));
  if (from !== to && members.has(from)) change(map, renamed(dictAt(put(members, [to], undefined)), from, to));
}

// For a file that was never saved.
export function forget(file: string): void {
  const documents = new Map(useDocuments.getState().documents);
  if (documents.delete(file)) step(() => useDocuments.setState({ documents }));
}

// Returns where it is.
export function append(list: Place, value: Value): Place {
  const place = inside(list, listAt(valueAt(list)).length);
  change(place, value);
  return place;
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

// Changes the past and the future too, so that undo never takes back what happened on disk.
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
