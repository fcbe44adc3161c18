// What can be done to the thing that is selected, from a key, a menu or the inspector.
import { isRecordOf } from "../json/shape";
import { at, dict, dictAt, put, type Value } from "../json/value";
import { above, append, change, inside, lastKey, shapeOf, step, valueAt, type Place } from "../project/documents";
import { isLayout } from "../project/paths";
import { select, tell, useView } from "../view";
import type { MenuItem } from "../widgets/Menu";
import { addChildsParameters, extract } from "./children";
import { addLoose, canvasPlace, keepPositions, machineKey, poseKey, type Point } from "./layout";
import { addState, addTransition, exit, removeState, stateNames } from "./machine";
import { crumbsBehind, goInto } from "./trail";
import { isNode, kindOf, plainName, titleOf } from "./tree";
import { carried, distinct, removeNode } from "./wiring";

const isState = (place: Place): boolean => isRecordOf(shapeOf(place), "State");
const machineOf = (state: Place): Place => above(state, 3);
const canvas = () => useView.getState().trail.at(-1);

let copied: { file: string; name: string; state: Value } | undefined; // A node is kept as a state that plays it.

export function copy(place: Place): void {
  const value = valueAt(place);
  if (value === undefined) return;
  if (isState(place)) copied = { file: place.file, name: lastKey(place), state: value };
  else if (isNode(shapeOf(place)))
    copied = { file: place.file, name: plainName(titleOf(value)), state: dict({ pose: value }) };
  else return;
  tell("Copied. Ctrl+V pastes it on any canvas.");
}

function placeState(machine: Place, state: Place, point: Point): void {
  const key = machineKey(machine);
  const isArranged = valueAt(canvasPlace(machine.file, key)) !== undefined;
  if (isArranged) keepPositions(machine.file, key, [[lastKey(state), point]]);
  select(state);
}

// On a node canvas, it lies loose until it is connected.
export function addToCanvas(name: string, state: Value, point: Point): void {
  const crumb = canvas();
  const pose = at(state, "pose");
  if (crumb?.kind === "machine") return step(() => placeState(crumb, addState(crumb, name, state), point));
  if (!crumb || pose === undefined) return;
  if (valueAt(crumb) !== undefined) return select(addLoose(crumb.file, poseKey(crumb), pose, point));
  change(crumb, pose);
  select({ file: crumb.file, path: crumb.path });
}

export function paste(point: Point): void {
  const file = canvas()?.file;
  if (!copied || file === undefined) return;
  const pose = at(copied.state, "pose");
  const pasted = pose && distinct(carried(pose, copied.file, file), file);
  addToCanvas(copied.name, put(copied.state, ["pose"], pasted) ?? dict(), point);
}

export function remove(place: Place): void {
  const crumb = canvas();
  if (place.path.length === 0) return;
  select(undefined);
  if (isState(place)) removeState(machineOf(place), lastKey(place));
  else if (crumb?.kind === "pose" && isNode(shapeOf(place))) removeNode(crumb, place);
  else if (!isNode(shapeOf(place))) change(place, undefined);
}

export function transitionMenu(state: Place): MenuItem[] {
  const machine = machineOf(state);
  return [...stateNames(machine), exit].map((to) => {
    return { group: "Add a transition to", label: to, run: () => select(addTransition(machine, lastKey(state), to)) };
  });
}

export function actionsFor(place: Place): MenuItem[] {
  const value = valueAt(place);
  const isMovable = isState(place) || isNode(shapeOf(place));
  const pose = isState(place) ? inside(place, "pose") : place;
  const isChild = kindOf(valueAt(pose)) === "graph" && !isLayout(place.file);
  const name = isState(place) ? lastKey(place) : plainName(titleOf(value));
  const actions: [unknown, string, () => void][] = [
    [isMovable && crumbsBehind(place, "").length > 0, "Open", () => goInto(place)],
    [isState(place), "Start here", () => change(inside(above(place, 2), "initial"), lastKey(place))],
    [isMovable, "Copy", () => copy(place)],
    [typeof place.path.at(-1) === "number", "Duplicate", () => select(append(above(place), new Map(dictAt(value))))],
    [isMovable && !isChild && valueAt(pose), "Extract to child graph", () => extract(pose, name)],
    [isChild, "Add the child's parameters", () => addChildsParameters(pose)],
    [place.path.length > 0, "Delete", () => remove(place)],
  ];
  return actions.filter(([applies]) => applies).map(([, label, run]) => ({ label, run }));
}
