// The way down to the canvas that is shown, through machines, states, groups and child graphs.
import { dictAt, textAt } from "../json/value";
import { above, fileValue, inside, lastKey, rootOf, valueAt, type Place } from "../project/documents";
import { isGraph, isLayout, resolve, stem } from "../project/paths";
import { useView } from "../view";
import { graphFiles, slotNames } from "./names";
import { enclosing, kindOf, machineName } from "./tree";

// Its place is the pose that a node canvas ends in, or the node of a state canvas's machine.
export interface Crumb extends Place {
  kind: "pose" | "machine";
  label: string;
  scope: string; // What the runtime puts before the names in it.
}

const machineCrumb = (node: Place, scope: string): Crumb => ({
  ...node,
  kind: "machine",
  label: machineName(valueAt(node)),
  scope,
});

// A pose that is only a machine has nothing else to show.
function crumbsInto(owner: Place, label: string, scope: string): Crumb[] {
  const pose: Crumb = { ...inside(owner, "pose"), kind: "pose", label, scope };
  return kindOf(valueAt(pose)) === "machine" ? [pose, machineCrumb(pose, scope)] : [pose];
}

export const showTrail = (trail: Crumb[], selection?: Place): void => useView.setState({ trail, selection });

export function openFile(file: string): void {
  const tab = useView.getState().tab;
  useView.setState({
    file,
    tab: !isGraph(file) && (tab === "graph" || tab === "live") ? "clips" : tab,
    trail: isGraph(file) ? crumbsInto(rootOf(file), stem(file), "") : [],
    selection: undefined,
    mask: undefined,
    variation: "",
    attached: new Map(),
  });
}

// Those that a node or a state of the last crumb's canvas leads to, if any.
export function crumbsBehind(place: Place, scope: string): Crumb[] {
  if (isLayout(place.file)) return [];
  if (place.path.at(-2) === "states") return crumbsInto(place, lastKey(place), scope);
  const node = valueAt(place);
  const kind = kindOf(node);
  const into = (owner: Place, fallbackName: string): Crumb[] => {
    const name = textAt(node, kind, "name") || fallbackName;
    return valueAt(owner) === undefined ? [] : crumbsInto(owner, name, `${scope}${name}/`);
  };
  const [path, use] = [textAt(node, "graph", "path"), textAt(node, "group", "use")];
  if (kind === "graph") return into(rootOf(resolve(place.file, path)), stem(path));
  if (kind === "group") return into({ file: place.file, path: ["groups", use] }, use);
  if (kind === "slot") return into(rootOf(useView.getState().attached.get(textAt(node, kind, "name")) ?? ""), "");
  return kind === "machine" ? [machineCrumb(place, scope)] : [];
}

export function goInto(place: Place): void {
  const { trail } = useView.getState();
  const more = crumbsBehind(place, trail.at(-1)?.scope ?? "");
  if (more.length === 0) return;
  // A state that only plays a child graph is that graph.
  const [pose] = more;
  const beyond = pose && more.length === 1 && kindOf(valueAt(pose)) === "graph" ? crumbsBehind(pose, pose.scope) : [];
  showTrail([...trail, ...more, ...beyond]);
}

// Shows the canvas that has the place, and selects the nearest thing there that holds it.
export function reveal(place: Place): void {
  const view = useView.getState();
  const known = view.trail.findIndex(({ file }) => file === place.file);
  if (known < 0) openFile(place.file);
  const trail = useView.getState().trail.slice(0, Math.max(known, 0) + 1);
  const [section, name] = place.path;
  let scope = trail.at(-1)?.scope ?? "";
  if (section !== "pose" && !(section === "groups" && place.path[2] === "pose")) {
    const hasEntry = name !== undefined && valueAt({ ...place, path: place.path.slice(0, 2) }) !== undefined;
    return showTrail(known < 0 ? useView.getState().trail : view.trail, {
      ...place,
      path: hasEntry ? place.path.slice(0, 2) : [],
    });
  }
  if (section === "groups") {
    scope += `${name}/`;
    trail.push({ file: place.file, path: place.path.slice(0, 3), kind: "pose", label: String(name), scope });
  }
  const holders = ["Node", "State", "Transition"].flatMap((kind) => enclosing(place, kind));
  holders.sort((a, b) => a.path.length - b.path.length);
  holders.forEach((holder, i) => {
    if (i === holders.length - 1) return;
    if (holder.path.at(-2) === "states")
      trail.push({ ...inside(holder, "pose"), kind: "pose", label: lastKey(holder), scope });
    else if (kindOf(valueAt(holder)) === "machine") trail.push(machineCrumb(holder, scope));
  });
  showTrail(trail, holders.at(-1));
}

// Steps back out of whatever an undo or a change on disk has taken away.
export function mendTrail(): void {
  const { file, trail, selection } = useView.getState();
  const isGone = (crumb: Crumb): boolean =>
    crumb.kind === "machine" ? kindOf(valueAt(crumb)) !== "machine" : valueAt(above(crumb)) === undefined;
  const firstGone = trail.findIndex((crumb, i) => i > 0 && isGone(crumb));
  if (firstGone > 0 && fileValue(file) !== undefined) showTrail(trail.slice(0, firstGone));
  else if (selection && valueAt(selection) === undefined) useView.setState({ selection: undefined });
}

// Lets go of a variation, a slot or an attached graph that is no longer there.
export function mendChoices(): void {
  const { file, variation, attached } = useView.getState();
  if (fileValue(file) === undefined) return;
  if (variation !== "" && !dictAt(fileValue(file), "variations").has(variation)) useView.setState({ variation: "" });
  const kept = [...attached].filter(([slot, graph]) => slotNames(file).includes(slot) && graphFiles().includes(graph));
  if (kept.length < attached.size) useView.setState({ attached: new Map(kept) });
}
