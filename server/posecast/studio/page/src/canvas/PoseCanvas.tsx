// A tree of nodes that ends in one pose, and the nodes that lie loose beside it.
import { useReactFlow, type Connection } from "@xyflow/react";
import { useRef } from "react";
import {
  canvasPlace,
  keepPositions,
  looseId,
  looseOn,
  outputId,
  pointOf,
  pointValue,
  poseKey,
  positionsIn,
  type Point,
} from "../graph/layout";
import type { Crumb } from "../graph/trail";
import { portsOf } from "../graph/tree";
import { connect, unplug } from "../graph/wiring";
import { at, pointerOf } from "../json/value";
import { above, change, inside, lastKey, samePlace, useDocuments, valueAt, type Place } from "../project/documents";
import { attempt, select } from "../view";
import { arrangeTree, type Branch } from "./arrange";
import { PoseCard, PoseWire, sizeOf, type PoseNode, type Wire } from "./PoseCard";
import { Surface } from "./Surface";

const [nodeTypes, edgeTypes] = [{ pose: PoseCard }, { wire: PoseWire }];

function cardsOf(crumb: Crumb): { nodes: PoseNode[]; wires: Wire[] } {
  const { file, scope } = crumb;
  const [nodes, wires]: [PoseNode[], Wire[]] = [[], []];
  const add = (id: string, data: PoseNode["data"]): Branch => {
    nodes.push({ id, type: "pose", position: { x: 0, y: 0 }, data, ...sizeOf(data) });
    const inputs = data.ports.flatMap(({ path }) => {
      const from = inside(data.owner, ...path);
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
  const addNode = (id: string, place: Place): Branch =>
    add(id, { place, owner: place, node: valueAt(place), ports: portsOf(valueAt(place), file), scope });

  const owner = above(crumb);
  const output = add(outputId, {
    owner: { file, path: owner.path },
    node: valueAt(owner),
    ports: [{ path: ["pose"], label: "pose" }],
    scope,
  });
  const loose = looseOn(file, poseKey(crumb)).flatMap((entry) => [
    ...arrangeTree(addNode(looseId + lastKey(entry), inside(entry, "node")), pointOf(at(valueAt(entry), "at"))),
  ]);
  const positions = new Map([
    ...arrangeTree(output, { x: 0, y: 0 }),
    ...loose,
    ...positionsIn(valueAt(canvasPlace(file, poseKey(crumb)))),
  ]);
  return { nodes: nodes.map((node) => ({ ...node, position: positions.get(node.id) ?? node.position })), wires };
}

// Under all that is there.
export const spareSpot = (nodes: { position: Point; height?: number }[]): Point => ({
  x: Math.min(0, ...nodes.map(({ position }) => position.x)),
  y: Math.max(0, ...nodes.map(({ position, height = 0 }) => position.y + height)) + 40,
});

export function PoseCanvas({ crumb }: { crumb: Crumb }) {
  useDocuments((state) => state.documents);
  const { screenToFlowPosition } = useReactFlow();
  const isReconnected = useRef(false);
  const { nodes, wires } = cardsOf(crumb);
  const dataOf = (id: string) => nodes.find((node) => node.id === id)?.data;

  const onConnect = ({ source, target, targetHandle }: Connection): void => {
    const [from, to] = [dataOf(source)?.place, dataOf(target)];
    const port = to?.ports.find(({ path }) => pointerOf(path) === targetHandle);
    isReconnected.current = true;
    select(undefined);
    if (from && to && port) attempt(() => connect(crumb, from, inside(to.owner, ...port.path), spareSpot(nodes)));
  };
  const onMoved = ({ id, position, data }: PoseNode): void => {
    const entry = looseOn(crumb.file, poseKey(crumb)).find((each) => samePlace(inside(each, "node"), data.place));
    if (entry) change(inside(entry, "at"), pointValue(position));
    else keepPositions(crumb.file, poseKey(crumb), [[id, position]]);
  };
  return (
    <Surface
      nodes={nodes}
      edges={wires}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      fitsFor={`${nodes.length} ${wires.length}`}
      connectionRadius={14}
      onMoved={onMoved}
      onConnect={onConnect}
      onReconnectStart={() => (isReconnected.current = false)}
      onReconnect={(_, connection) => onConnect(connection)}
      onReconnectEnd={(event, { data }) => {
        const { clientX: x, clientY: y } =
          "changedTouches" in event ? (event.changedTouches[0] ?? { clientX: 0, clientY: 0 }) : event;
        if (data && !isReconnected.current) attempt(() => unplug(crumb, data.from, screenToFlowPosition({ x, y })));
      }}
    />
  );
}
