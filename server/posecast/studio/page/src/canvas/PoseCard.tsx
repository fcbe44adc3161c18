// Draws the parts of a node canvas: a *card* (a box) for each pose node, and the *wires* that connect the cards. A
// *port* is one input of a card. A `scope` names the child graphs, groups and slots that a node runs inside.
import { BaseEdge, getBezierPath, Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import type { Edge, EdgeProps, Node, NodeProps } from "@xyflow/react";
import { useEffect, type MouseEvent } from "react";
import { detailsOf, kindOf, titleOf, labelOfKey, type Port } from "../graph/tree";
import { nodeMenu, plug } from "../graph/wiring";
import { at, pointerOf, textAt, type Value } from "../json/value";
import { useLogic } from "../preview/shown";
import { useChecks, useProblems } from "../project/checks";
import { childOf, sameLocation, type JsonLocation } from "../project/documents";
import { isLayout } from "../project/paths";
import { select, shownFile, useView } from "../project/view";
import { Icon } from "../widgets/buttons";
import { MenuButton } from "../widgets/Menu";
import { classes, severityOf } from "../widgets/parts";
import type { Size } from "./arrange";
import { wholePercent, ProblemBadge, Progress } from "./indicators";

// The data of one card. `owner` is the value that the ports' paths are relative to, which for a node's card is that
// node. The Output card has no `location`, and its owner is the file, group or state whose pose it shows.
export type PoseNode = Node<{
  location?: JsonLocation;
  owner: JsonLocation;
  node: Value | undefined;
  ports: Port[];
  scope: string;
}>;
// The data of one wire. `from` is the location of the node that feeds it.
export type Wire = Edge<{ from: JsonLocation; scope: string; location?: JsonLocation }>;

// Returns a card's size in pixels. The numbers must match styles/canvas.css.
export function sizeOf({ location, node, ports }: PoseNode["data"]): Size {
  const rows = (location ? detailsOf(node).length : 0) + ports.length;
  return { width: location ? 190 : 110, height: 32 + (rows > 0 ? 8 + 20 * rows : 0) };
}

// Returns the current weight or playback time of the node at `location`, as `part` chooses, multiplied by 100 and
// rounded. Returns undefined if the node is not running.
function useRunning(location: JsonLocation | undefined, scope: string, part: "weight" | "time"): number | undefined {
  const pointer = location && !isLayout(location.file) ? pointerOf(location.path) : undefined;
  return useLogic((logic) =>
    wholePercent(logic?.nodes.find((node) => node.pointer === pointer && node.scope === scope)?.[part]),
  );
}

// Starts dragging the input end of the wire whose id is `wire`. React Flow's own drag handle lies beside the port's
// round connector, but users press the connector itself, so this forwards `press` to the handle.
function grabWire(wire: string, press: MouseEvent): void {
  const grip = document.querySelector(`[data-id="${CSS.escape(wire)}"] .react-flow__edgeupdater-target`);
  grip?.dispatchEvent(new window.MouseEvent("mousedown", press.nativeEvent));
}

// Draws one input of a card. An empty input has a menu of nodes to put in it.
function PortRow({
  card,
  port,
  owner,
  isFilled,
}: {
  card: string;
  port: Port;
  owner: JsonLocation;
  isFilled: boolean;
}) {
  const location = childOf(owner, ...port.path);
  const items = () =>
    nodeMenu(shownFile(), (node) => {
      plug(location, node);
      select(location);
    });
  return (
    <div className={classes("port", port.isNew && "new")}>
      <Handle
        type="target"
        position={Position.Left}
        id={pointerOf(port.path)}
        isConnectableStart={!isFilled}
        onMouseDown={(press) => grabWire(card + pointerOf(port.path), press)}
      />
      {isFilled ? (
        port.label
      ) : (
        <MenuButton className="nodrag" items={items}>
          <Icon name="add" />
          {port.label}
        </MenuButton>
      )}
    </div>
  );
}

// Draws one node, with its fields, its inputs, its problems and its current weight.
export function PoseCard({ id, data: { location, owner, node, ports, scope } }: NodeProps<PoseNode>) {
  const isSelected = useView(({ selection }) => sameLocation(selection, location));
  const filled = ports.filter(({ path }) => at(node, ...path) !== undefined);
  const problems = useProblems(
    location ?? { file: "", path: [] },
    filled.map(({ path }) => [...owner.path, ...path]),
  );
  const [weight, time] = [useRunning(location, scope, "weight"), useRunning(location, scope, "time")];
  const kind = location ? kindOf(node) : "output";
  const duration = useChecks(
    ({ rigs }) => rigs.get(shownFile())?.clips.find(({ name }) => name === textAt(node, "clip", "name"))?.duration,
  );
  const measure = useUpdateNodeInternals();
  const handles = `${ports.map(({ path }) => pointerOf(path)).join()} ${detailsOf(node).length}`;
  useEffect(() => measure(id), [measure, id, handles]);

  const title = location ? titleOf(node) : "Output";
  const isLoose = location && isLayout(location.file);
  return (
    <div
      className={classes(
        "card",
        `kind-${kind}`,
        isSelected && "selected",
        isLoose && "loose",
        !!weight && "running",
        severityOf(problems),
      )}
    >
      <header>
        <b title={title}>{title}</b>
        <small>
          {weight && weight < 100 ? `${weight}%` : location && title !== labelOfKey(kind) && labelOfKey(kind)}
        </small>
        <Progress percent={time !== undefined && duration ? time / duration : undefined} />
        {location && <Handle type="source" position={Position.Right} />}
      </header>
      {location &&
        detailsOf(node).map(([key, text]) => (
          <div key={key} className="detail" title={text}>
            <span>{key}</span> <code>{text}</code>
          </div>
        ))}
      {ports.map((port) => (
        <PortRow key={pointerOf(port.path)} card={id} port={port} owner={owner} isFilled={filled.includes(port)} />
      ))}
      <ProblemBadge problems={problems} />
    </div>
  );
}

// Draws one wire, which is thicker the more weight its node has.
export function PoseWire(props: EdgeProps<Wire>) {
  const weight = useRunning(props.data?.from, props.data?.scope ?? "", "weight") ?? 0;
  const [path] = getBezierPath(props);
  return (
    <BaseEdge path={path} className={classes(weight > 0 && "running")} style={{ strokeWidth: 1.5 + weight / 50 }} />
  );
}
