import type { OnConnectEnd } from "@xyflow/react";
import { useMemo } from "react";
import { canvasPlace, keepPositions, machineKey, positionsIn, type Point } from "../graph/layout";
import { addTransition, any, conditionOf, entry, exit, statePlace } from "../graph/machine";
import type { Crumb } from "../graph/trail";
import { machineName } from "../graph/tree";
import { at, dictAt, listAt, textAt, textsAt, type Value } from "../json/value";
import { inside, useValue, type Place } from "../project/documents";
import { attempt, select } from "../view";
import { arrangeFlow, type Link, type Size } from "./arrange";
import { Arrow, type ArrowEdge } from "./Arrow";
import { spareSpot } from "./PoseCanvas";
import { StateCard, Terminal, terminals, type StateNode } from "./StateCard";
import { Surface } from "./Surface";

const [nodeTypes, edgeTypes] = [{ state: StateCard, terminal: Terminal }, { arrow: Arrow }];
const [stateSize, terminalSize] = [
  { width: 150, height: 48 },
  { width: 76, height: 28 },
];
const [letterWidth, widestLabel] = [6.2, 150];

const idOf = (name: string): string => (terminals.has(name) ? `(${terminals.get(name)})` : name);

function waysIn(place: Place, node: Value | undefined) {
  const way = (list: string, from: (each: Value) => string[]) =>
    listAt(node, "machine", list).flatMap((each, i) =>
      from(each).map((source) => ({
        place: inside(place, "machine", list, i),
        from: source,
        to: textAt(each, "to"),
        text: conditionOf(each),
        isMuted: at(each, "mute") === true,
      })),
    );
  const initial = { place, from: entry, to: textAt(node, "machine", "initial"), text: "", isMuted: false };
  const isThere = (name: string): boolean => terminals.has(name) || dictAt(node, "machine", "states").has(name);
  const all = [initial, ...way("entry", () => [entry]), ...way("transitions", (each) => textsAt(each, "from"))];
  return all.filter(({ from, to }) => isThere(from) && isThere(to) && to !== entry && to !== any && from !== exit);
}

export function StateCanvas({ crumb }: { crumb: Crumb }) {
  const place = { file: crumb.file, path: crumb.path };
  const node = useValue(place);
  const kept = positionsIn(useValue(canvasPlace(crumb.file, machineKey(crumb))));
  const machine = crumb.scope + machineName(node);
  const names = [...new Set([entry, ...dictAt(node, "machine", "states").keys(), any, exit])];
  const ways = waysIn(place, node);

  // Labels get room in steps, so that typing a condition seldom moves anything.
  const roomFor = (text: string): Size => ({
    width: Math.min(Math.ceil((text.length * letterWidth) / 50) * 50, widestLabel),
    height: 16,
  });
  const links = ways.map(({ from, to, text }, i): Link => ({
    id: String(i),
    source: idOf(from),
    target: idOf(to),
    label: roomFor(text),
  }));
  const plan = JSON.stringify([
    names.map((name) => [idOf(name), terminals.has(name) ? terminalSize : stateSize]),
    links,
  ]);
  const { positions, routes, extent } = useMemo(() => {
    const [boxes, planned] = JSON.parse(plan) as [[string, Size][], Link[]];
    return arrangeFlow(new Map(boxes), planned);
  }, [plan]);

  const nodes: StateNode[] = [];
  const spare = spareSpot([...kept.values()].map((position) => ({ position, ...stateSize })));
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
        data: { name, machine, place: statePlace(place, name), state: at(node, "machine", "states", name) },
      });
  }
  // The view is fitted to nodes alone, so an unseen one stands for the arrows.
  const frame: StateNode = {
    id: "(Frame)",
    hidden: true,
    position: { x: 0, y: 0 },
    ...extent,
    data: { name: "", machine },
  };
  const lanes = new Map<string, number>();
  const edges = ways.map((way, i): ArrowEdge => {
    const [id, source, target] = [String(i), idOf(way.from), idOf(way.to)];
    const lane = lanes.get(`${source}\n${target}`) ?? 0;
    lanes.set(`${source}\n${target}`, lane + 1);
    const route = routes.get(id);
    const ends = [source, target].flatMap((end) => positions.get(end) ?? []);
    return { id, source, target, type: "arrow", data: { ...way, machine, lane, route: route && { ...route, ends } } };
  });

  // Anywhere on a card will do.
  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const card =
      pointer &&
      document.elementsFromPoint(pointer.clientX, pointer.clientY).find((each) => each.matches(".react-flow__node"));
    const [from, to] = [fromNode?.id, card?.getAttribute("data-id")].map((id) =>
      names.find((name) => idOf(name) === id),
    );
    if (from === undefined || to === undefined) return;
    const add = (): void => attempt(() => select(addTransition(place, from, to)));
    // A drag that ends on its own card is a click on that too, which must not have the last word.
    if (from === to) setTimeout(add);
    else add();
  };
  return (
    <Surface
      nodes={extent && kept.size === 0 ? [...nodes, frame] : nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      fitsFor={kept.size === 0 ? `${names.length} ${ways.length}` : `${names.length}`}
      onConnectEnd={onConnectEnd}
      // Once one has been dragged, they all stay where they are.
      onMoved={(moved) =>
        keepPositions(
          crumb.file,
          machineKey(crumb),
          nodes.map(({ id, position }) => [id, id === moved.id ? moved.position : position]),
        )
      }
    />
  );
}
