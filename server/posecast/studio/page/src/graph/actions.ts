// The commands that act on the selection. Keys, context menus and the inspector all run these.
//
// A *canvas* is a diagram, either of a machine's states or of a tree of pose nodes. A *card* is one box on it, and a
// *loose* node is one that is not connected to the canvas's output.
import { isRecordOf } from "../json/shape";
import { at, dict, dictAt, put, type Value } from "../json/value";
import {
  parentOf,
  append,
  change,
  childOf,
  lastKey,
  shapeOf,
  asUndoStep,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { isLayout } from "../project/paths";
import { select, showNotice, useView } from "../project/view";
import type { MenuItem } from "../widgets/Menu";
import { addChildsParameters, extract } from "./children";
import { addLoose, canvasLocation, storePositions, machineKey, poseKey, type Point } from "./layout";
import { addState, addTransition, exitName, removeState, stateNames } from "./machine";
import { crumbsInside, goInto } from "./navigation";
import { isNode, kindOf, snakeCase, titleOf } from "./tree";
import { withRebasedPaths, withUniqueNames, removeNode } from "./wiring";

const isState = (location: JsonLocation): boolean => isRecordOf(shapeOf(location), "State");
// Returns the location of the machine node that contains `state`.
const machineOf = (state: JsonLocation): JsonLocation => parentOf(state, 3);
// Returns the breadcrumb of the canvas that is shown, which gives its location and its kind.
const canvas = () => useView.getState().breadcrumbs.at(-1);

// The clipboard. A copied node is kept as a state that plays it, so that it can be pasted on either kind of canvas.
let copied: { file: string; name: string; state: Value } | undefined;

// Copies a state or a node to the page's own clipboard.
export function copy(location: JsonLocation): void {
  const value = valueAt(location);
  if (value === undefined) return;
  if (isState(location)) copied = { file: location.file, name: lastKey(location), state: value };
  else if (isNode(shapeOf(location)))
    copied = { file: location.file, name: snakeCase(titleOf(value)), state: dict({ pose: value }) };
  else return;
  showNotice("Copied. Ctrl+V pastes it on any canvas.");
}

// Selects a new state. If the user has arranged the machine's canvas, it also puts the state's card at `point`.
function positionState(machine: JsonLocation, state: JsonLocation, point: Point): void {
  const key = machineKey(machine);
  const isArranged = valueAt(canvasLocation(machine.file, key)) !== undefined;
  if (isArranged) storePositions(machine.file, key, [[lastKey(state), point]]);
  select(state);
}

// Adds a state to the canvas that is shown. A node canvas takes the state's pose instead: as its output if it has none,
// or else as a loose node.
export function addToCanvas(name: string, state: Value, point: Point): void {
  const crumb = canvas();
  const pose = at(state, "pose");
  if (crumb?.kind === "machine") return asUndoStep(() => positionState(crumb, addState(crumb, name, state), point));
  if (!crumb || pose === undefined) return;
  if (valueAt(crumb) !== undefined) return select(addLoose(crumb.file, poseKey(crumb), pose, point));
  change(crumb, pose);
  select({ file: crumb.file, path: crumb.path });
}

// Pastes the clipboard on the canvas that is shown, and renames any part whose name is taken.
export function paste(point: Point): void {
  const file = canvas()?.file;
  if (!copied || file === undefined) return;
  const pose = at(copied.state, "pose");
  const pasted = pose && withUniqueNames(withRebasedPaths(pose, copied.file, file), file);
  addToCanvas(copied.name, put(copied.state, ["pose"], pasted) ?? dict(), point);
}

// Deletes a state, a node or any other selected value.
export function remove(location: JsonLocation): void {
  const crumb = canvas();
  if (location.path.length === 0) return;
  select(undefined);
  if (isState(location)) removeState(machineOf(location), lastKey(location));
  else if (crumb?.kind === "pose" && isNode(shapeOf(location))) removeNode(crumb, location);
  else if (!isNode(shapeOf(location))) change(location, undefined);
}

// Returns a menu item for each transition that could be added out of a state.
export function transitionMenu(state: JsonLocation): MenuItem[] {
  const machine = machineOf(state);
  return [...stateNames(machine), exitName].map((to) => {
    return { group: "Add a transition to", label: to, run: () => select(addTransition(machine, lastKey(state), to)) };
  });
}

// Returns the commands that apply to the value at a location.
export function actionsFor(location: JsonLocation): MenuItem[] {
  const value = valueAt(location);
  const isMovable = isState(location) || isNode(shapeOf(location));
  const pose = isState(location) ? childOf(location, "pose") : location;
  const isChild = kindOf(valueAt(pose)) === "graph" && !isLayout(location.file);
  const name = isState(location) ? lastKey(location) : snakeCase(titleOf(value));
  const actions: [unknown, string, () => void][] = [
    [isMovable && crumbsInside(location, "").length > 0, "Open", () => goInto(location)],
    [isState(location), "Start here", () => change(childOf(parentOf(location, 2), "initial"), lastKey(location))],
    [isMovable, "Copy", () => copy(location)],
    [
      typeof location.path.at(-1) === "number",
      "Duplicate",
      () => select(append(parentOf(location), new Map(dictAt(value)))),
    ],
    [isMovable && !isChild && valueAt(pose), "Extract to child graph", () => extract(pose, name)],
    [isChild, "Add the child's parameters", () => addChildsParameters(pose)],
    [location.path.length > 0, "Delete", () => remove(location)],
  ];
  return actions.filter(([applies]) => applies).map(([, label, run]) => ({ label, run }));
}
