// Moves between canvases: into machines, states, groups and child graphs, and back out along the breadcrumbs.
//
// A *canvas* is one diagram, of a machine's states or of a tree of pose nodes. Each open canvas has a breadcrumb. A
// `scope` names the child graphs, groups and slots that a canvas is inside, such as "arms/aim/".
import { dictAt, textAt } from "../json/value";
import { parentOf, fileValue, childOf, lastKey, rootOf, valueAt, type JsonLocation } from "../project/documents";
import { isGraph, isLayout, resolve, stem } from "../project/paths";
import { useView, type Breadcrumb } from "../project/view";
import { graphFiles, slotNames } from "./names";
import { enclosing, kindOf, machineName } from "./tree";

// Makes the breadcrumb for the canvas of the machine at `node`.
const machineCrumb = (node: JsonLocation, scope: string): Breadcrumb => ({
  ...node,
  kind: "machine",
  label: machineName(valueAt(node)),
  scope,
});

// Returns the breadcrumb of the pose of a file, a group or a state. If that pose is a machine, the machine's breadcrumb
// follows, since a node canvas would have nothing else to show.
function crumbsForPose(owner: JsonLocation, label: string, scope: string): Breadcrumb[] {
  const pose: Breadcrumb = { ...childOf(owner, "pose"), kind: "pose", label, scope };
  return kindOf(valueAt(pose)) === "machine" ? [pose, machineCrumb(pose, scope)] : [pose];
}

// Navigates to the canvas of the last of `breadcrumbs`, and selects `selection`.
export const showBreadcrumbs = (breadcrumbs: Breadcrumb[], selection?: JsonLocation): void =>
  useView.setState({ breadcrumbs, selection });

// Opens a graph or a rig, and resets the selection, the mask, the variation and the attached graphs.
export function openFile(file: string): void {
  const tab = useView.getState().tab;
  useView.setState({
    file,
    tab: !isGraph(file) && (tab === "graph" || tab === "live") ? "clips" : tab,
    breadcrumbs: isGraph(file) ? crumbsForPose(rootOf(file), stem(file), "") : [],
    selection: undefined,
    mask: undefined,
    variation: "",
    attached: new Map(),
  });
}

// Returns the breadcrumbs that opening a node or a state would add. There are none if it has nothing inside to show.
export function crumbsInside(location: JsonLocation, scope: string): Breadcrumb[] {
  if (isLayout(location.file)) return [];
  if (location.path.at(-2) === "states") return crumbsForPose(location, lastKey(location), scope);
  const node = valueAt(location);
  const kind = kindOf(node);
  const into = (owner: JsonLocation, fallbackName: string): Breadcrumb[] => {
    const name = textAt(node, kind, "name") || fallbackName;
    return valueAt(owner) === undefined ? [] : crumbsForPose(owner, name, `${scope}${name}/`);
  };
  const [path, use] = [textAt(node, "graph", "path"), textAt(node, "group", "use")];
  if (kind === "graph") return into(rootOf(resolve(location.file, path)), stem(path));
  if (kind === "group") return into({ file: location.file, path: ["groups", use] }, use);
  if (kind === "slot") return into(rootOf(useView.getState().attached.get(textAt(node, kind, "name")) ?? ""), "");
  return kind === "machine" ? [machineCrumb(location, scope)] : [];
}

// Opens the canvas inside a node or a state, if it has one.
export function goInto(location: JsonLocation): void {
  const { breadcrumbs } = useView.getState();
  const more = crumbsInside(location, breadcrumbs.at(-1)?.scope ?? "");
  if (more.length === 0) return;
  // A state that only plays a child graph opens straight into that graph.
  const [pose] = more;
  const beyond = pose && more.length === 1 && kindOf(valueAt(pose)) === "graph" ? crumbsInside(pose, pose.scope) : [];
  showBreadcrumbs([...breadcrumbs, ...more, ...beyond]);
}

// Shows the canvas that contains a location, and selects the innermost node, state or transition around it.
export function reveal(location: JsonLocation): void {
  const view = useView.getState();
  const known = view.breadcrumbs.findIndex(({ file }) => file === location.file);
  if (known < 0) openFile(location.file);
  const breadcrumbs = useView.getState().breadcrumbs.slice(0, Math.max(known, 0) + 1);
  const [section, name] = location.path;
  let scope = breadcrumbs.at(-1)?.scope ?? "";
  if (section !== "pose" && !(section === "groups" && location.path[2] === "pose")) {
    const hasEntry = name !== undefined && valueAt({ ...location, path: location.path.slice(0, 2) }) !== undefined;
    return showBreadcrumbs(known < 0 ? useView.getState().breadcrumbs : view.breadcrumbs, {
      ...location,
      path: hasEntry ? location.path.slice(0, 2) : [],
    });
  }
  if (section === "groups") {
    scope += `${name}/`;
    breadcrumbs.push({
      file: location.file,
      path: location.path.slice(0, 3),
      kind: "pose",
      label: String(name),
      scope,
    });
  }
  const holders = ["Node", "State", "Transition"].flatMap((kind) => enclosing(location, kind));
  holders.sort((a, b) => a.path.length - b.path.length);
  holders.forEach((holder, i) => {
    if (i === holders.length - 1) return;
    if (holder.path.at(-2) === "states")
      breadcrumbs.push({ ...childOf(holder, "pose"), kind: "pose", label: lastKey(holder), scope });
    else if (kindOf(valueAt(holder)) === "machine") breadcrumbs.push(machineCrumb(holder, scope));
  });
  showBreadcrumbs(breadcrumbs, holders.at(-1));
}

// Navigates out of any canvas that no longer exists, and clears a selection that no longer exists. An undo or a change
// on disk can remove either.
export function pruneBreadcrumbs(): void {
  const { file, breadcrumbs, selection } = useView.getState();
  const isGone = (crumb: Breadcrumb): boolean =>
    crumb.kind === "machine" ? kindOf(valueAt(crumb)) !== "machine" : valueAt(parentOf(crumb)) === undefined;
  const firstGone = breadcrumbs.findIndex((crumb, i) => i > 0 && isGone(crumb));
  if (firstGone > 0 && fileValue(file) !== undefined) showBreadcrumbs(breadcrumbs.slice(0, firstGone));
  else if (selection && valueAt(selection) === undefined) useView.setState({ selection: undefined });
}

// Drops the preview's variation and attached graphs if the variation, slot or graph has been removed.
export function prunePreviewChoices(): void {
  const { file, variation, attached } = useView.getState();
  if (fileValue(file) === undefined) return;
  if (variation !== "" && !dictAt(fileValue(file), "variations").has(variation)) useView.setState({ variation: "" });
  const kept = [...attached].filter(([slot, graph]) => slotNames(file).includes(slot) && graphFiles().includes(graph));
  if (kept.length < attached.size) useView.setState({ attached: new Map(kept) });
}
