// Suggests what can be typed next in an expression.
import { ownMember } from "../api";
import { isName } from "../graph/expressions";
import { recordsIn } from "../graph/names";
import { localNames } from "../graph/tree";
import { keysAt, textAt, textsAt } from "../json/value";
import { about } from "../project/about";
import { rigFileOf, useChecks } from "../project/checks";
import { fileValue, rootOf, valueAt, type JsonLocation } from "../project/documents";
import { namingFileOf } from "./choices";

// One entry in the list of suggestions.
export interface Completion {
  text: string; // The text to insert, with the opening bracket of a function or the closing quote of an id.
  detail: string; // A note to show beside it, such as its type.
}

// Completions for the two functions that the compiler handles itself, which the backend's table of functions omits.
const specialForms = [
  { text: "latch(", detail: "(x) as it was at the start" },
  { text: "peek(", detail: "(trigger) without using it up" },
];

// Returns the names and functions that an expression at `location` can use.
function namesAt(location: JsonLocation): Completion[] {
  const file = namingFileOf(location);
  const [graph, types] = [fileValue(file), useChecks.getState().types.get(file)];
  const functions = about.functions.filter(({ name }) => isName(name));
  return [
    ...localNames(location).map((text) => ({ text, detail: "local value" })),
    ...keysAt(graph, "parameters").map((text) => ({
      text,
      detail: `${textAt(graph, "parameters", text, "type")} parameter`,
    })),
    ...keysAt(graph, "values").map((text) => ({ text, detail: `${ownMember(types, text) ?? ""} value` })),
    ...functions.map(({ name, arguments: takes, result }) =>
      takes.length === 0 && ["progress", "finished", "state_time"].includes(name)
        ? { text: name, detail: result }
        : { text: `${name}(`, detail: `(${takes.join(", ")}) ${result}` },
    ),
    ...specialForms,
    ...["true", "false"].map((text) => ({ text, detail: "bool" })),
  ];
}

// Returns the completions for a quoted id: the joints, events or keywords that the enclosing function call accepts.
// `before` is the text up to the caret.
function idsAt(location: JsonLocation, before: string): Completion[] {
  const file = namingFileOf(location);
  const all = (of: string, record: string) => recordsIn(rootOf(of), record).map(valueAt);
  const calls = /(\w+)\s*\([^()]*$/.exec(before)?.[1];
  const events = [
    ...all(rigFileOf(file), "TrackEvent").map((event) => textAt(event, "id")),
    ...[...all(file, "State"), ...all(file, "Node")].flatMap((each) =>
      ["tags", "on_enter", "on_settle", "on_exit"].flatMap((key) => textsAt(each, key)),
    ),
    ...[...all(file, "State.Timed"), ...all(file, "ClipNode.Event")].map((event) => textAt(event, "name")),
  ];
  const keywords = about.functions.flatMap((each) => (each.name === calls ? each.keywords : []));
  const joints =
    useChecks
      .getState()
      .rigs.get(file)
      ?.joints.map(({ name }) => name) ?? [];
  const offered = (ids: string[], detail: string) => ids.filter(Boolean).map((id) => ({ text: `${id}'`, detail }));
  if (calls === "at_joint") return offered(joints, "joint");
  return [...offered(calls?.startsWith("event") ? events : [], "event"), ...offered(keywords, "keyword")];
}

// Returns the completions for `before`, the text up to the caret. Each one replaces the last `typed` characters of that
// text.
export function complete(location: JsonLocation, before: string): { typed: number; found: Completion[] } {
  const isInId = before.split("'").length % 2 === 0;
  const start = (isInId ? /[^']*$/ : /[\w.]*$/).exec(before)?.[0] ?? "";
  const matching = (isInId ? idsAt(location, before) : namesAt(location)).filter(({ text }) => text.startsWith(start));
  const found = matching.filter(({ text }, i) => matching.findIndex((other) => other.text === text) === i);
  const isDone = found.some(({ text }) => text === start) || (start === "" && /[\w)']\s*$/.test(before) && !isInId);
  return { typed: start.length, found: isDone ? [] : found };
}
