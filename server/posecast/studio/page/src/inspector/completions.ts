// What may be typed next in an expression.
import { own } from "../api";
import { isName } from "../graph/expressions";
import { recordsIn } from "../graph/names";
import { localNames } from "../graph/tree";
import { keysAt, textAt, textsAt } from "../json/value";
import { about } from "../project/about";
import { rigFileOf, useChecks } from "../project/checks";
import { fileValue, rootOf, valueAt, type Place } from "../project/documents";
import { homeOf } from "./choices";

export interface Completion {
  text: string;
  detail: string;
}

// The compiler takes these apart from its table of functions.
const specialForms = [
  { text: "latch(", detail: "(x) as it was at the start" },
  { text: "peek(", detail: "(trigger) without using it up" },
];

function namesAt(place: Place): Completion[] {
  const file = homeOf(place);
  const [graph, types] = [fileValue(file), useChecks.getState().types.get(file)];
  const functions = about.functions.filter(({ name }) => isName(name));
  return [
    ...localNames(place).map((text) => ({ text, detail: "local value" })),
    ...keysAt(graph, "parameters").map((text) => ({
      text,
      detail: `${textAt(graph, "parameters", text, "type")} parameter`,
    })),
    ...keysAt(graph, "values").map((text) => ({ text, detail: `${own(types, text) ?? ""} value` })),
    ...functions.map(({ name, arguments: takes, result }) =>
      takes.length === 0 && ["progress", "finished", "state_time"].includes(name)
        ? { text: name, detail: result }
        : { text: `${name}(`, detail: `(${takes.join(", ")}) ${result}` },
    ),
    ...specialForms,
    ...["true", "false"].map((text) => ({ text, detail: "bool" })),
  ];
}

function idsAt(place: Place, before: string): Completion[] {
  const file = homeOf(place);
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

// For the text up to the caret: what would replace its last `typed` characters.
export function complete(place: Place, before: string): { typed: number; found: Completion[] } {
  const isInId = before.split("'").length % 2 === 0;
  const start = (isInId ? /[^']*$/ : /[\w.]*$/).exec(before)?.[0] ?? "";
  const fitting = (isInId ? idsAt(place, before) : namesAt(place)).filter(({ text }) => text.startsWith(start));
  const found = fitting.filter(({ text }, i) => fitting.findIndex((other) => other.text === text) === i);
  const isDone = found.some(({ text }) => text === start) || (start === "" && /[\w)']\s*$/.test(before) && !isInId);
  return { typed: start.length, found: isDone ? [] : found };
}
