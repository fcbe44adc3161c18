// What the node canvas and the state canvas share: dragging, selecting, menus, and a view that fits.
import { Background, Controls, ReactFlow, useReactFlow, useStore } from "@xyflow/react";
import type { Edge, Node, NodeChange, ReactFlowProps } from "@xyflow/react";
import { useEffect, useState, type MouseEvent } from "react";
import { actionsFor, addToCanvas, paste } from "../graph/actions";
import type { Point } from "../graph/layout";
import { goInto } from "../graph/trail";
import { nodeMenu } from "../graph/wiring";
import { dict } from "../json/value";
import type { Place } from "../project/documents";
import { attempt, select, shownFile, useView } from "../view";
import { openMenu, type MenuItem } from "../widgets/Menu";

export type Placed = { place?: Place };

interface SurfaceProps<N extends Node<Placed>, E extends Edge<Placed>> extends ReactFlowProps<N, E> {
  nodes: N[];
  fitsFor: string; // The view is fitted again when this changes.
  onMoved: (node: N) => void;
}

// A drag within 40 pixels of the edge pans the canvas, so no dot may lie there.
export const fitting = { padding: "44px", maxZoom: 1.1, includeHiddenNodes: true } as const;

export function additionsAt(point: Point): MenuItem[] {
  const isMachine = useView.getState().trail.at(-1)?.kind === "machine";
  return [
    ...(isMachine ? [{ label: "Empty state", run: () => addToCanvas("off", dict(), point) }] : []),
    { label: "Paste", run: () => paste(point) },
    ...nodeMenu(shownFile(), (pose, name) => addToCanvas(name, dict({ pose }), point)),
  ];
}

export function Surface<N extends Node<Placed>, E extends Edge<Placed>>({
  nodes,
  fitsFor,
  onMoved,
  ...flowProps
}: SurfaceProps<N, E>) {
  const { fitView, screenToFlowPosition } = useReactFlow();
  const area = useStore(({ width, height }) => width * height);
  const [dragged, setDragged] = useState<{ id: string; position: Point }>();
  useEffect(() => void (area > 0 && fitView(fitting)), [fitView, fitsFor, area]);

  const onChanges = (changes: NodeChange<N>[]): void => {
    for (const each of changes) {
      if (each.type === "position" && each.position && each.dragging)
        setDragged({ id: each.id, position: each.position });
    }
  };
  const onClick = (_: MouseEvent, { data }: N | E): void => select(data?.place);
  const onMenu = (event: MouseEvent, { data }: N | E): void => {
    event.preventDefault();
    select(data?.place);
    if (data?.place) openMenu(event, actionsFor(data.place));
  };
  return (
    <ReactFlow
      // Their sizes are known, and without `measured` each would be hidden until it had been measured again.
      nodes={nodes.map((node) => ({
        ...node,
        measured: { width: node.width, height: node.height },
        ...(node.id === dragged?.id && dragged),
      }))}
      colorMode="dark"
      minZoom={0.1}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      selectionKeyCode={null}
      zoomOnDoubleClick={false}
      connectOnClick={false}
      nodeDragThreshold={3}
      onNodesChange={onChanges}
      onNodeDragStop={(_, node) => {
        attempt(() => onMoved(node));
        setDragged(undefined);
      }}
      onNodeClick={onClick}
      onEdgeClick={onClick}
      onNodeDoubleClick={(_, { data }) => data.place && goInto(data.place)}
      onNodeContextMenu={onMenu}
      onEdgeContextMenu={onMenu}
      onPaneClick={() => select(undefined)}
      onPaneContextMenu={(event) => {
        event.preventDefault();
        openMenu(event, additionsAt(screenToFlowPosition({ x: event.clientX, y: event.clientY })));
      }}
      {...flowProps}
    >
      <Background gap={20} />
      <Controls showInteractive={false} fitViewOptions={fitting} />
    </ReactFlow>
  );
}
