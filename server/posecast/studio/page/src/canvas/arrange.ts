// Where things go that nobody has dragged.
import dagre from "@dagrejs/dagre";
import type { Point } from "../graph/layout";

export interface Size {
  width: number;
  height: number;
}

export interface Branch extends Size {
  id: string;
  inputs: Branch[];
}

const [columnGap, rowGap, linkGap] = [56, 14, 14];

// Top left corners, with the root's at `origin`. Inputs lie to the left in their order, so no wires cross.
export function arrangeTree(root: Branch, origin: Point): Map<string, Point> {
  const positions = new Map<string, Point>();
  const heights = new Map<Branch, number>();
  const inputsHeight = (branch: Branch): number =>
    branch.inputs.reduce((sum, input) => sum + heightOf(input) + rowGap, -rowGap);
  const heightOf = (branch: Branch): number => {
    if (!heights.has(branch)) heights.set(branch, Math.max(branch.height, inputsHeight(branch)));
    return heights.get(branch) ?? 0;
  };
  const place = (branch: Branch, x: number, middle: number): void => {
    positions.set(branch.id, { x, y: middle - branch.height / 2 });
    let top = middle - inputsHeight(branch) / 2;
    for (const input of branch.inputs) {
      place(input, x - columnGap - input.width, top + heightOf(input) / 2);
      top += heightOf(input) + rowGap;
    }
  };
  place(root, origin.x, origin.y + root.height / 2);
  return positions;
}

export interface Link {
  id: string;
  source: string;
  target: string;
  label: Size;
}

export interface Route {
  bends: Point[];
  label: Point;
}

export interface Flow {
  positions: Map<string, Point>;
  routes: Map<string, Route>;
  extent?: Size; // From the origin, with the routes and their labels.
}

// Ranking takes seconds for a few hundred links, and would be a tangle anyway.
const mostRanked = 150;
const tallestRanked = 3000; // A long chain of states would be a thread when the view is fitted to it.

function inRows(boxes: Map<string, Size>): Flow {
  const columns = Math.ceil(Math.sqrt(boxes.size));
  const cell = (i: number): Point => ({ x: 240 * (i % columns), y: 130 * Math.floor(i / columns) });
  return { positions: new Map([...boxes.keys()].map((id, i) => [id, cell(i)])), routes: new Map() };
}

// Dagre may leave a link between neighbouring rows far out to one side. This draws it in, as far as the others allow.
function drawIn(link: Link, toward: number, links: Link[], routes: Map<string, Route>): void {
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

// From the top down, with a way round the boxes for each link and room for its label.
export function arrangeFlow(boxes: Map<string, Size>, links: Link[]): Flow {
  if (links.length > mostRanked || boxes.size > mostRanked) return inRows(boxes);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: linkGap, ranksep: 56 });
  for (const [id, size] of boxes) graph.setNode(id, { ...size });
  for (const { id, source, target, label } of links) graph.setEdge(source, target, { ...label, labelpos: "c" }, id);
  dagre.layout(graph);
  const { width, height } = graph.graph() as Size;
  if (height > tallestRanked) return inRows(boxes);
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
  for (const link of links) drawIn(link, (middleOf(link.source) + middleOf(link.target)) / 2, links, routes);
  return {
    positions: new Map([...boxes].map(([id, size]) => [id, cornerOf(id, size)])),
    routes,
    extent: { width, height },
  };
}
