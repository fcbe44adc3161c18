// Edits of a machine. Each takes the place of its node.
import { dict, keysAt, listAt, textAt, textsAt, unusedName, type Value } from "../json/value";
import { append, change, inside, step, valueAt, type Place } from "../project/documents";

// These stand where a state's name would. No state can have them.
export const [entry, any, exit] = ["", "*", "exit"];

const usualFade = 0.2;

export const stateNames = (machine: Place): string[] => keysAt(valueAt(machine), "machine", "states");
export const statePlace = (machine: Place, name: string): Place => inside(machine, "machine", "states", name);

export function addState(machine: Place, wanted: string, state: Value): Place {
  const name = unusedName(wanted, [...stateNames(machine), entry, any, exit]);
  step(() => {
    if (stateNames(machine).length === 0) change(inside(machine, "machine", "initial"), name);
    change(statePlace(machine, name), state);
  });
  return statePlace(machine, name);
}

// With the transitions that only it had.
export function removeState(machine: Place, name: string): void {
  const own = inside(machine, "machine");
  const lastFirst = (key: string): Place[] =>
    listAt(valueAt(own), key)
      .map((_, i) => inside(own, key, i))
      .reverse();
  step(() => {
    for (const way of [...lastFirst("transitions"), ...lastFirst("entry")]) {
      for (const key of ["from", "except"]) {
        const names = textsAt(valueAt(way), key);
        if (names.includes(name)) change(inside(way, key, names.indexOf(name)), undefined);
        if (names.includes(name) && names.length === 1) change(inside(way, key), undefined);
      }
      const hasNoSource = way.path.at(-2) === "transitions" && textsAt(valueAt(way), "from").length === 0;
      if (hasNoSource || textAt(valueAt(way), "to") === name) change(way, undefined);
    }
    change(statePlace(machine, name), undefined);
    if (textAt(valueAt(own), "initial") === name) change(inside(own, "initial"), stateNames(machine)[0]);
  });
}

// Returns what there is to say more about.
export function addTransition(machine: Place, from: string, to: string): Place {
  if (to === entry || to === any || from === exit) throw new Error("a transition leads to a state, or to Exit");
  if (from !== entry)
    return append(inside(machine, "machine", "transitions"), dict({ from: [from], to, duration: usualFade }));
  if (to === exit) throw new Error("a machine starts in a state");
  if (textAt(valueAt(machine), "machine", "initial") !== "")
    return append(inside(machine, "machine", "entry"), dict({ to }));
  change(inside(machine, "machine", "initial"), to);
  return machine;
}

// What it waits for, in a few words.
export function conditionOf(transition: Value | undefined): string {
  const exitTime = textAt(transition, "exit_time");
  return [textAt(transition, "when"), exitTime && `at ${exitTime}`].filter(Boolean).join(", ");
}

export const sourceName = (from: string): string => (from === any ? "Any" : from);
export const routeOf = (transition: Value | undefined): string =>
  `${textsAt(transition, "from").map(sourceName).join(", ") || "Entry"} → ${textAt(transition, "to")}`;
