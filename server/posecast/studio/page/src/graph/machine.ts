// Edits the states and transitions of a state machine. In each function, `machine` is the location of the machine's
// node.
import { dict, keysAt, listAt, textAt, textsAt, unusedName, type Value } from "../json/value";
import { append, change, childOf, asUndoStep, valueAt, type JsonLocation } from "../project/documents";

// The reserved names of a machine's Entry, Any and Exit pseudo-states. No real state can have one of them.
export const [entryName, anyName, exitName] = ["", "*", "exit"];

// The length of a new transition's fade, in seconds.
const defaultFadeSeconds = 0.2;

export const stateNames = (machine: JsonLocation): string[] => keysAt(valueAt(machine), "machine", "states");
export const stateLocation = (machine: JsonLocation, name: string): JsonLocation =>
  childOf(machine, "machine", "states", name);

// Adds a state under the name `wanted`, with a numeric suffix if that is taken, and returns its location. The first
// state becomes the initial one.
export function addState(machine: JsonLocation, wanted: string, state: Value): JsonLocation {
  const name = unusedName(wanted, [...stateNames(machine), entryName, anyName, exitName]);
  asUndoStep(() => {
    if (stateNames(machine).length === 0) change(childOf(machine, "machine", "initial"), name);
    change(stateLocation(machine, name), state);
  });
  return stateLocation(machine, name);
}

// Removes a state and every mention of it. A transition or an entry that is left without a source or a target goes too.
export function removeState(machine: JsonLocation, name: string): void {
  const fields = childOf(machine, "machine");
  const lastFirst = (key: string): JsonLocation[] =>
    listAt(valueAt(fields), key)
      .map((_, i) => childOf(fields, key, i))
      .reverse();
  asUndoStep(() => {
    for (const transition of [...lastFirst("transitions"), ...lastFirst("entry")]) {
      for (const key of ["from", "except"]) {
        const names = textsAt(valueAt(transition), key);
        if (names.includes(name)) change(childOf(transition, key, names.indexOf(name)), undefined);
        if (names.includes(name) && names.length === 1) change(childOf(transition, key), undefined);
      }
      const hasNoSource = transition.path.at(-2) === "transitions" && textsAt(valueAt(transition), "from").length === 0;
      if (hasNoSource || textAt(valueAt(transition), "to") === name) change(transition, undefined);
    }
    change(stateLocation(machine, name), undefined);
    if (textAt(valueAt(fields), "initial") === name) change(childOf(fields, "initial"), stateNames(machine)[0]);
  });
}

// Adds a transition, and returns the location to select. One from Entry sets the initial state if there is none, and is
// otherwise a conditional entry.
export function addTransition(machine: JsonLocation, from: string, to: string): JsonLocation {
  if (to === entryName || to === anyName || from === exitName)
    throw new Error("a transition leads to a state, or to Exit");
  if (from !== entryName)
    return append(childOf(machine, "machine", "transitions"), dict({ from: [from], to, duration: defaultFadeSeconds }));
  if (to === exitName) throw new Error("a machine starts in a state");
  if (textAt(valueAt(machine), "machine", "initial") !== "")
    return append(childOf(machine, "machine", "entry"), dict({ to }));
  change(childOf(machine, "machine", "initial"), to);
  return machine;
}

// Returns a short label for what a transition waits for: its condition and its exit time.
export function conditionOf(transition: Value | undefined): string {
  const exitTime = textAt(transition, "exit_time");
  return [textAt(transition, "when"), exitTime && `at ${exitTime}`].filter(Boolean).join(", ");
}

// Returns the display name of a transition's source state, which is "Any" for the wildcard.
const sourceName = (from: string): string => (from === anyName ? "Any" : from);
// Returns a transition's label, such as "walk, run → idle".
export const routeOf = (transition: Value | undefined): string =>
  `${textsAt(transition, "from").map(sourceName).join(", ") || "Entry"} → ${textAt(transition, "to")}`;
