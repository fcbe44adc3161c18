// Automatic layout for the graph editor's diagrams. It positions the *cards* (the boxes of nodes and states) that the
// user has not dragged.
import dagre from "@dagrejs/dagre";
import type { Point } from "../graph/layout";

export interface Size {
  width: number;
  height: number;
}

// A subtree to lay out: one node's card, with the subtrees that feed its inputs.
export interface Branch extends Size {
  id: string;
  inputs: Branch[];
}

// The spacing between columns of cards, between rows of cards, and between arrows, in pixels.
const [columnGap, rowGap, linkGap] = [56, 14, 14];

// Lays out a tree of nodes, and returns each card's top left corner by its id. The root's corner is at `origin`. A
// node's inputs lie to its left in their order, so no wires cross.
export function arrangeTree(root: Branch, origin: Point): Map<string, Point> {
  const positions = new Map<string, Point>();
  const heights = new Map<Branch, number>();
  const inputsHeight = (branch: Branch): number =>
    branch.inputs.reduce((sum, input) => sum + heightOf(input) + rowGap, -rowGap);
  const heightOf = (branch: Branch): number => {
    if (!heights.has(branch)) heights.set(branch, Math.max(branch.height, inputsHeight(branch)));
    return heights.get(branch) ?? 0;
  };
  const positionBranch = (branch: Branch, x: number, middle: number): void => {
    positions.set(branch.id, { x, y: middle - branch.height / 2 });
    let top = middle - inputsHeight(branch) / 2;
    for (const input of branch.inputs) {
      positionBranch(input, x - columnGap - input.width, top + heightOf(input) / 2);
      top += heightOf(input) + rowGap;
    }
  };
  positionBranch(root, origin.x, origin.y + root.height / 2);
  return positions;
}

// An arrow to lay out, with the ids of its two cards and the size of its label.
export interface Link {
  id: string;
  source: string;
  target: string;
  label: Size;
}

// The points that an arrow passes through between its two cards, and the position of its label.
export interface Route {
  bends: Point[];
  label: Point;
}

// The automatic layout of a state canvas.
export interface MachineLayout {
  positions: Map<string, Point>; // Each card's top left corner, by its id.
  routes: Map<string, Route>;
  extent?: Size; // The size of the whole layout from the origin, including the routes and their labels.
}

// The most states or arrows to lay out with the Dagre library. It takes seconds for a few hundred arrows, and the
// result would be a tangle anyway.
const maxDagreItems = 150;
const maxDagreHeight = 3000; // In pixels. A taller chain of states would be too small to read once the view is fitted.

// Lays the cards out in a plain grid, for a machine that is too large for Dagre.
function inRows(boxes: Map<string, Size>): MachineLayout {
  const columns = Math.ceil(Math.sqrt(boxes.size));
  const cell = (i: number): Point => ({ x: 240 * (i % columns), y: 130 * Math.floor(i / columns) });
  return { positions: new Map([...boxes.keys()].map((id, i) => [id, cell(i)])), routes: new Map() };
}

// Shortens the route of `link` in `routes`, by moving its bend as near to the x coordinate `toward` as the other arrows
// allow. Dagre may otherwise route an arrow between neighbouring rows far out to one side.
function pullInward(link: Link, toward: number, links: Link[], routes: Map<string, Route>): void {
  const route = routes.get(link.id);
  if (route?.bends.length !== 1) return;
  const { y } = route.label;
  let x = toward;
  for (const other of links) {
    const { bends = [], label } = routes.get(other.id) ?? {};
    const bend = other === link ? undefined : bends.find((each) => each.y === y);
    if (!bend) continue;
    const room = (link.label.width + (label?.y === y ? other.label.width : 0)) / 2 + linkGap;
    x = bend.x < route.label.x ? Math.max(x, bend.x + room) : Math.min(x, bend.x - room);
  }
  routes.set(link.id, { bends: [{ x, y }], label: { x, y } });
}

// Lays a machine out from the top down, with a route round the cards for each arrow, and room for its label.
export function arrangeMachine(boxes: Map<string, Size>, links: Link[]): MachineLayout {
  if (links.length > maxDagreItems || boxes.size > maxDagreItems) return inRows(boxes);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: linkGap, ranksep: 56 });
  for (const [id, size] of boxes) graph.setNode(id, { ...size });
  for (const { id, source, target, label } of links) graph.setEdge(source, target, { ...label, labelpos: "c" }, id);
  dagre.layout(graph);
  const { width, height } = graph.graph() as Size;
  if (height > maxDagreHeight) return inRows(boxes);
  const cornerOf = (id: string, { width, height }: Size): Point => {
    const { x, y } = graph.node(id) as Point;
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  };
  const routeOf = ({ id, source, target }: Link): Route => {
    const { points, x, y } = graph.edge(source, target, id) as Partial<Point> & { points: Point[] };
    const middle = points[points.length >> 1] ?? { x: 0, y: 0 };
    return { bends: points.slice(1, -1), label: { x: x ?? middle.x, y: y ?? middle.y } };
  };
  const routes = new Map(links.map((link) => [link.id, routeOf(link)]));
  const middleOf = (id: string): number => (graph.node(id) as Point).x;
  for (const link of links) pullInward(link, (middleOf(link.source) + middleOf(link.target)) / 2, links, routes);
  return {
    positions: new Map([...boxes].map(([id, size]) => [id, cornerOf(id, size)])),
    routes,
    extent: { width, height },
  };
}
