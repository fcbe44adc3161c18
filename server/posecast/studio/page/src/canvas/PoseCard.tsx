import { BaseEdge, getBezierPath, Handle, Position, useUpdateNodeInternals } from "@xyflow/react";
import type { Edge, EdgeProps, Node, NodeProps } from "@xyflow/react";
import { useEffect, type MouseEvent } from "react";
import { detailsOf, kindOf, titleOf, wordsOf, type Port } from "../graph/tree";
import { nodeMenu, plug } from "../graph/wiring";
import { at, pointerOf, textAt, type Value } from "../json/value";
import { useLogic } from "../preview/shown";
import { useChecks, useProblems } from "../project/checks";
import { inside, samePlace, type Place } from "../project/documents";
import { isLayout } from "../project/paths";
import { select, shownFile, useView } from "../view";
import { Icon } from "../widgets/buttons";
import { MenuButton } from "../widgets/Menu";
import { classes, severityOf } from "../widgets/parts";
import type { Size } from "./arrange";
import { inPercent, ProblemBadge, Progress } from "./marks";

// The card that a canvas ends in has no `place`, and its one port is in `owner`.
export type PoseNode = Node<{ place?: Place; owner: Place; node: Value | undefined; ports: Port[]; scope: string }>;
export type Wire = Edge<{ from: Place; scope: string; place?: Place }>;

// As in styles/canvas.css.
export function sizeOf({ place, node, ports }: PoseNode["data"]): Size {
  const rows = (place ? detailsOf(node).length : 0) + ports.length;
  return { width: place ? 190 : 110, height: 32 + (rows > 0 ? 8 + 20 * rows : 0) };
}

function useRunning(place: Place | undefined, scope: string, part: "weight" | "time"): number | undefined {
  const pointer = place && !isLayout(place.file) ? pointerOf(place.path) : undefined;
  return useLogic((logic) =>
    inPercent(logic?.nodes.find((node) => node.pointer === pointer && node.scope === scope)?.[part]),
  );
}

// React Flow's own grip for the end of a wire lies beside the input's dot, which is what people reach for.
function pickUp(wire: string, press: MouseEvent): void {
  const grip = document.querySelector(`[data-id="${CSS.escape(wire)}"] .react-flow__edgeupdater-target`);
  grip?.dispatchEvent(new window.MouseEvent("mousedown", press.nativeEvent));
}

function PortRow({ card, port, owner, isFilled }: { card: string; port: Port; owner: Place; isFilled: boolean }) {
  const place = inside(owner, ...port.path);
  const items = () =>
    nodeMenu(shownFile(), (node) => {
      plug(place, node);
      select(place);
    });
  return (
    <div className={classes("port", port.isNew && "new")}>
      <Handle
        type="target"
        position={Position.Left}
        id={pointerOf(port.path)}
        isConnectableStart={!isFilled}
        onMouseDown={(press) => pickUp(card + pointerOf(port.path), press)}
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

export function PoseCard({ id, data: { place, owner, node, ports, scope } }: NodeProps<PoseNode>) {
  const isSelected = useView(({ selection }) => samePlace(selection, place));
  const filled = ports.filter(({ path }) => at(node, ...path) !== undefined);
  const problems = useProblems(
    place ?? { file: "", path: [] },
    filled.map(({ path }) => [...owner.path, ...path]),
  );
  const [weight, time] = [useRunning(place, scope, "weight"), useRunning(place, scope, "time")];
  const kind = place ? kindOf(node) : "output";
  const duration = useChecks(
    ({ rigs }) => rigs.get(shownFile())?.clips.find(({ name }) => name === textAt(node, "clip", "name"))?.duration,
  );
  const measure = useUpdateNodeInternals();
  const handles = `${ports.map(({ path }) => pointerOf(path)).join()} ${detailsOf(node).length}`;
  useEffect(() => measure(id), [measure, id, handles]);

  const title = place ? titleOf(node) : "Output";
  const isLoose = place && isLayout(place.file);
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
        <small>{weight && weight < 100 ? `${weight}%` : place && title !== wordsOf(kind) && wordsOf(kind)}</small>
        <Progress percent={time !== undefined && duration ? time / duration : undefined} />
        {place && <Handle type="source" position={Position.Right} />}
      </header>
      {place &&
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

export function PoseWire(props: EdgeProps<Wire>) {
  const weight = useRunning(props.data?.from, props.data?.scope ?? "", "weight") ?? 0;
  const [path] = getBezierPath(props);
  return (
    <BaseEdge path={path} className={classes(weight > 0 && "running")} style={{ strokeWidth: 1.5 + weight / 50 }} />
  );
}
