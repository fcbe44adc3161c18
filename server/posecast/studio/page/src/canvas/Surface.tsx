// The behaviour that the node canvas and the state canvas share: dragging, selecting, context menus and fitting the
// view.
//
// A *canvas* is a diagram of pose nodes or of states, and a *card* is one box on it.
import { Background, Controls, ReactFlow, useReactFlow, useStore } from "@xyflow/react";
import type { Edge, Node, NodeChange, ReactFlowProps } from "@xyflow/react";
import { useEffect, useState, type MouseEvent } from "react";
import { actionsFor, addToCanvas, paste } from "../graph/actions";
import type { Point } from "../graph/layout";
import { goInto } from "../graph/navigation";
import { nodeMenu } from "../graph/wiring";
import { dict } from "../json/value";
import type { JsonLocation } from "../project/documents";
import { tryEdit, select, shownFile, useView } from "../project/view";
import { openMenu, type MenuItem } from "../widgets/Menu";

// The data of a card or an edge. `location` is the value in a file that it represents, which a click selects.
export type Located = { location?: JsonLocation };

interface SurfaceProps<N extends Node<Located>, E extends Edge<Located>> extends ReactFlowProps<N, E> {
  nodes: N[];
  fitKey: string; // Whenever this changes, the view zooms to fit all the cards again.
  onMoved: (node: N) => void; // Called when the drag of a card ends.
}

// The options for zooming to fit all the cards. A drag within 40 pixels of the edge pans the canvas, so the padding
// keeps the cards' connectors, where drags start, further in than that.
export const fitOptions = { padding: "44px", maxZoom: 1.1, includeHiddenNodes: true } as const;

// Returns the menu of things that can be added to the canvas at `point`.
export function addMenuAt(point: Point): MenuItem[] {
  const isMachine = useView.getState().breadcrumbs.at(-1)?.kind === "machine";
  return [
    ...(isMachine ? [{ label: "Empty state", run: () => addToCanvas("off", dict(), point) }] : []),
    { label: "Paste", run: () => paste(point) },
    ...nodeMenu(shownFile(), (pose, name) => addToCanvas(name, dict({ pose }), point)),
  ];
}

// The React Flow diagram that both kinds of canvas are drawn on. While a card is being dragged, its position is only
// local state. `onMoved` is called when the drag ends.
export function Surface<N extends Node<Located>, E extends Edge<Located>>({
  nodes,
  fitKey,
  onMoved,
  ...flowProps
}: SurfaceProps<N, E>) {
  const { fitView, screenToFlowPosition } = useReactFlow();
  const area = useStore(({ width, height }) => width * height);
  const [dragged, setDragged] = useState<{ id: string; position: Point }>();
  useEffect(() => void (area > 0 && fitView(fitOptions)), [fitView, fitKey, area]);

  const onChanges = (changes: NodeChange<N>[]): void => {
    for (const each of changes) {
      if (each.type === "position" && each.position && each.dragging)
        setDragged({ id: each.id, position: each.position });
    }
  };
  const onClick = (_: MouseEvent, { data }: N | E): void => select(data?.location);
  const onMenu = (event: MouseEvent, { data }: N | E): void => {
    event.preventDefault();
    select(data?.location);
    if (data?.location) openMenu(event, actionsFor(data.location));
  };
  return (
    <ReactFlow
      // The cards' sizes are known. Without `measured`, React Flow would hide each card until it had measured it again.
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
        tryEdit(() => onMoved(node));
        setDragged(undefined);
      }}
      onNodeClick={onClick}
      onEdgeClick={onClick}
      onNodeDoubleClick={(_, { data }) => data.location && goInto(data.location)}
      onNodeContextMenu={onMenu}
      onEdgeContextMenu={onMenu}
      onPaneClick={() => select(undefined)}
      onPaneContextMenu={(event) => {
        event.preventDefault();
        openMenu(event, addMenuAt(screenToFlowPosition({ x: event.clientX, y: event.clientY })));
      }}
      {...flowProps}
    >
      <Background gap={20} />
      <Controls showInteractive={false} fitViewOptions={fitOptions} />
    </ReactFlow>
  );
}
