// The node canvas: a diagram of the tree of nodes that computes one pose. Each node is a box, called a *card*, with a
// *wire* to the input that it feeds. *Loose* nodes are on the canvas, but not connected to its output.
import { useReactFlow, type Connection } from "@xyflow/react";
import { useRef } from "react";
import {
  canvasLocation,
  storePositions,
  looseId,
  looseOn,
  outputId,
  pointOf,
  pointValue,
  poseKey,
  positionsIn,
  type Point,
} from "../graph/layout";
import { portsOf } from "../graph/tree";
import { connect, unplug } from "../graph/wiring";
import { at, pointerOf } from "../json/value";
import {
  parentOf,
  change,
  childOf,
  lastKey,
  sameLocation,
  useDocuments,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { tryEdit, select, type Breadcrumb } from "../project/view";
import { arrangeTree, type Branch } from "./arrange";
import { PoseCard, PoseWire, sizeOf, type PoseNode, type Wire } from "./PoseCard";
import { Surface } from "./Surface";

const [nodeTypes, edgeTypes] = [{ pose: PoseCard }, { wire: PoseWire }];

// Builds the React Flow nodes and edges for the canvas that `crumb` refers to. A card that has not been dragged is
// positioned automatically.
function cardsOf(crumb: Breadcrumb): { nodes: PoseNode[]; wires: Wire[] } {
  const { file, scope } = crumb;
  const [nodes, wires]: [PoseNode[], Wire[]] = [[], []];
  const add = (id: string, data: PoseNode["data"]): Branch => {
    nodes.push({ id, type: "pose", position: { x: 0, y: 0 }, data, ...sizeOf(data) });
    const inputs = data.ports.flatMap(({ path }) => {
      const from = childOf(data.owner, ...path);
      if (valueAt(from) === undefined) return [];
      const source = id + pointerOf(path);
      wires.push({
        id: source,
        type: "wire",
        reconnectable: "target",
        source,
        target: id,
        targetHandle: pointerOf(path),
        data: { from, scope },
      });
      return [addNode(source, from)];
    });
    return { id, inputs, ...sizeOf(data) };
  };
  const addNode = (id: string, location: JsonLocation): Branch =>
    add(id, { location, owner: location, node: valueAt(location), ports: portsOf(valueAt(location), file), scope });

  const owner = parentOf(crumb);
  const output = add(outputId, {
    owner: { file, path: owner.path },
    node: valueAt(owner),
    ports: [{ path: ["pose"], label: "pose" }],
    scope,
  });
  const loose = looseOn(file, poseKey(crumb)).flatMap((entry) => [
    ...arrangeTree(addNode(looseId + lastKey(entry), childOf(entry, "node")), pointOf(at(valueAt(entry), "at"))),
  ]);
  const positions = new Map([
    ...arrangeTree(output, { x: 0, y: 0 }),
    ...loose,
    ...positionsIn(valueAt(canvasLocation(file, poseKey(crumb)))),
  ]);
  return { nodes: nodes.map((node) => ({ ...node, position: positions.get(node.id) ?? node.position })), wires };
}

// Returns a free position for a new card, below all the others.
export const freePosition = (nodes: { position: Point; height?: number }[]): Point => ({
  x: Math.min(0, ...nodes.map(({ position }) => position.x)),
  y: Math.max(0, ...nodes.map(({ position, height = 0 }) => position.y + height)) + 40,
});

// Shows a node canvas, and turns drags of its cards and wires into edits.
export function PoseCanvas({ crumb }: { crumb: Breadcrumb }) {
  useDocuments((state) => state.documents);
  const { screenToFlowPosition } = useReactFlow();
  const isReconnected = useRef(false);
  const { nodes, wires } = cardsOf(crumb);
  const dataOf = (id: string) => nodes.find((node) => node.id === id)?.data;

  const onConnect = ({ source, target, targetHandle }: Connection): void => {
    const [from, to] = [dataOf(source)?.location, dataOf(target)];
    const port = to?.ports.find(({ path }) => pointerOf(path) === targetHandle);
    isReconnected.current = true;
    select(undefined);
    if (from && to && port) tryEdit(() => connect(crumb, from, childOf(to.owner, ...port.path), freePosition(nodes)));
  };
  const onMoved = ({ id, position, data }: PoseNode): void => {
    const entry = looseOn(crumb.file, poseKey(crumb)).find((each) =>
      sameLocation(childOf(each, "node"), data.location),
    );
    if (entry) change(childOf(entry, "at"), pointValue(position));
    else storePositions(crumb.file, poseKey(crumb), [[id, position]]);
  };
  return (
    <Surface
      nodes={nodes}
      edges={wires}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      fitKey={`${nodes.length} ${wires.length}`}
      connectionRadius={14}
      onMoved={onMoved}
      onConnect={onConnect}
      onReconnectStart={() => (isReconnected.current = false)}
      onReconnect={(_, connection) => onConnect(connection)}
      onReconnectEnd={(event, { data }) => {
        const { clientX: x, clientY: y } =
          "changedTouches" in event ? (event.changedTouches[0] ?? { clientX: 0, clientY: 0 }) : event;
        if (data && !isReconnected.current) tryEdit(() => unplug(crumb, data.from, screenToFlowPosition({ x, y })));
      }}
    />
  );
}
