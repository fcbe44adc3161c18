// The state canvas: a diagram of a state machine, with a *card* (a box) for each state and arrows for the transitions.
// The *terminals* are the three cards that are not states: Entry, Any and Exit.
import type { OnConnectEnd } from "@xyflow/react";
import { useMemo } from "react";
import { canvasLocation, storePositions, machineKey, positionsIn, type Point } from "../graph/layout";
import { addTransition, anyName, conditionOf, entryName, exitName, stateLocation } from "../graph/machine";
import { machineName } from "../graph/tree";
import { at, dictAt, listAt, textAt, textsAt, type Value } from "../json/value";
import { childOf, useValue, type JsonLocation } from "../project/documents";
import { tryEdit, select, type Breadcrumb } from "../project/view";
import { arrangeMachine, type Link, type Size } from "./arrange";
import { Arrow, type ArrowEdge } from "./Arrow";
import { freePosition } from "./PoseCanvas";
import { StateCard, Terminal, terminals, type StateNode } from "./StateCard";
import { Surface } from "./Surface";

const [nodeTypes, edgeTypes] = [{ state: StateCard, terminal: Terminal }, { arrow: Arrow }];
const [stateSize, terminalSize] = [
  { width: 150, height: 48 },
  { width: 76, height: 28 },
];
// For estimating the width of an arrow's label: the average width of a letter, and the maximum, in pixels.
const [letterWidth, widestLabel] = [6.2, 150];

// Returns the id of the card for a state, or for Entry, Any or Exit.
const idOf = (name: string): string => (terminals.has(name) ? `(${terminals.get(name)})` : name);

// Returns the arrows of a machine: one to its initial state, one for each entry, and one for each source of each
// transition. Any that names a missing state is left out.
function arrowsOf(location: JsonLocation, node: Value | undefined) {
  const arrow = (list: string, from: (each: Value) => string[]) =>
    listAt(node, "machine", list).flatMap((each, i) =>
      from(each).map((source) => ({
        location: childOf(location, "machine", list, i),
        from: source,
        to: textAt(each, "to"),
        text: conditionOf(each),
        isMuted: at(each, "mute") === true,
      })),
    );
  const initial = { location, from: entryName, to: textAt(node, "machine", "initial"), text: "", isMuted: false };
  const isThere = (name: string): boolean => terminals.has(name) || dictAt(node, "machine", "states").has(name);
  const all = [initial, ...arrow("entry", () => [entryName]), ...arrow("transitions", (each) => textsAt(each, "from"))];
  return all.filter(
    ({ from, to }) => isThere(from) && isThere(to) && to !== entryName && to !== anyName && from !== exitName,
  );
}

// Shows a state canvas, and turns drags into edits: moving a card, or drawing a transition from a card's connector.
export function StateCanvas({ crumb }: { crumb: Breadcrumb }) {
  const location = { file: crumb.file, path: crumb.path };
  const node = useValue(location);
  const kept = positionsIn(useValue(canvasLocation(crumb.file, machineKey(crumb))));
  const machine = crumb.scope + machineName(node);
  const names = [...new Set([entryName, ...dictAt(node, "machine", "states").keys(), anyName, exitName])];
  const arrows = arrowsOf(location, node);

  // Returns the space to reserve for a label. It grows 50 pixels at a time, so that typing a condition seldom moves
  // anything.
  const roomFor = (text: string): Size => ({
    width: Math.min(Math.ceil((text.length * letterWidth) / 50) * 50, widestLabel),
    height: 16,
  });
  const links = arrows.map(({ from, to, text }, i): Link => ({
    id: String(i),
    source: idOf(from),
    target: idOf(to),
    label: roomFor(text),
  }));
  // The layout's inputs are serialized as a memo key, so that the slow layout runs again only when they really change.
  const plan = JSON.stringify([
    names.map((name) => [idOf(name), terminals.has(name) ? terminalSize : stateSize]),
    links,
  ]);
  const { positions, routes, extent } = useMemo(() => {
    const [boxes, planned] = JSON.parse(plan) as [[string, Size][], Link[]];
    return arrangeMachine(new Map(boxes), planned);
  }, [plan]);

  const nodes: StateNode[] = [];
  const spare = freePosition([...kept.values()].map((position) => ({ position, ...stateSize })));
  for (const name of names) {
    const id = idOf(name);
    const position: Point = (kept.size === 0 ? positions : kept).get(id) ?? { ...spare };
    if (kept.size > 0 && !kept.has(id)) spare.x += stateSize.width + 30;
    if (terminals.has(name)) nodes.push({ id, position, type: "terminal", ...terminalSize, data: { name, machine } });
    else
      nodes.push({
        id,
        position,
        type: "state",
        ...stateSize,
        data: { name, machine, location: stateLocation(location, name), state: at(node, "machine", "states", name) },
      });
  }
  // React Flow fits the view to nodes alone, so a hidden node covers the area of the arrows.
  const frame: StateNode = {
    id: "(Frame)",
    hidden: true,
    position: { x: 0, y: 0 },
    ...extent,
    data: { name: "", machine },
  };
  const lanes = new Map<string, number>();
  const edges = arrows.map((arrow, i): ArrowEdge => {
    const [id, source, target] = [String(i), idOf(arrow.from), idOf(arrow.to)];
    const lane = lanes.get(`${source}\n${target}`) ?? 0;
    lanes.set(`${source}\n${target}`, lane + 1);
    const route = routes.get(id);
    const ends = [source, target].flatMap((end) => positions.get(end) ?? []);
    return { id, source, target, type: "arrow", data: { ...arrow, machine, lane, route: route && { ...route, ends } } };
  });

  // Adds a transition when a drag from a card's connector ends anywhere on a card.
  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const card =
      pointer &&
      document.elementsFromPoint(pointer.clientX, pointer.clientY).find((each) => each.matches(".react-flow__node"));
    const [from, to] = [fromNode?.id, card?.getAttribute("data-id")].map((id) =>
      names.find((name) => idOf(name) === id),
    );
    if (from === undefined || to === undefined) return;
    const add = (): void => tryEdit(() => select(addTransition(location, from, to)));
    // A drag that ends on its own card is also a click that selects the card. The new transition must be selected after
    // that.
    if (from === to) setTimeout(add);
    else add();
  };
  return (
    <Surface
      nodes={extent && kept.size === 0 ? [...nodes, frame] : nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      fitKey={kept.size === 0 ? `${names.length} ${arrows.length}` : `${names.length}`}
      onConnectEnd={onConnectEnd}
      // Once one card has been dragged, all the cards keep their positions.
      onMoved={(moved) =>
        storePositions(
          crumb.file,
          machineKey(crumb),
          nodes.map(({ id, position }) => [id, id === moved.id ? moved.position : position]),
        )
      }
    />
  );
}
