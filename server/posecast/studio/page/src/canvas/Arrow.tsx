// A transition, from the edge of one card to that of another.
import {
  BaseEdge,
  EdgeLabelRenderer,
  useInternalNode,
  type Edge,
  type EdgeProps,
  type InternalNode,
} from "@xyflow/react";
import { own } from "../api";
import type { Point } from "../graph/layout";
import { any } from "../graph/machine";
import { useLogic } from "../preview/shown";
import { useProblems } from "../project/checks";
import { samePlace, type Place } from "../project/documents";
import { select, useView } from "../view";
import { classes, severityOf } from "../widgets/parts";
import type { Route } from "./arrange";
import { direct, looped, routed, type Box, type Curve } from "./curves";

export type ArrowEdge = Edge<{
  place: Place;
  machine: string;
  from: string;
  to: string;
  text: string;
  isMuted: boolean;
  lane: number; // Among those that join the same two cards.
  route?: Route & { ends: Point[] }; // It holds while the cards are at `ends`.
}>;

function boxOf({ position, width = 0, height = 0 }: InternalNode): Box {
  return { x: position.x + width / 2, y: position.y + height / 2, width, height };
}

function curveOf(start: InternalNode, end: InternalNode, { route, lane }: NonNullable<ArrowEdge["data"]>): Curve {
  const [from, to] = [boxOf(start), boxOf(end)];
  const holds = [start, end].every(({ position: { x, y } }, i) => x === route?.ends[i]?.x && y === route.ends[i].y);
  if (start === end) return looped(from, lane, holds ? route : undefined);
  return holds && route ? routed(from, to, route) : direct(from, to, lane);
}

export function Arrow({ source, target, data }: EdgeProps<ArrowEdge>) {
  const [start, end] = [useInternalNode(source), useInternalNode(target)];
  const isSelected = useView(({ selection }) => samePlace(selection, data?.place));
  const isTransition = typeof data?.place.path.at(-1) === "number";
  const problems = useProblems(isTransition && data ? data.place : { file: "", path: [] });
  const standing = useLogic((logic) => {
    const fade = own(logic?.machines, data?.machine ?? "")?.transition;
    if (fade && fade.to === data?.to && (data.from === fade.from || data.from === any)) return "running";
    const isWayOut = logic?.transitions.some(
      ({ machine, index, from }) =>
        machine === data?.machine && index === data.place.path.at(-1) && (data.from === from || data.from === any),
    );
    return isWayOut ? "waiting" : undefined;
  });
  if (!start || !end || !data) return null;

  const { path, label, tip, angle } = curveOf(start, end, data);
  const look = classes(
    "arrow",
    standing,
    isSelected && isTransition && "selected",
    data.isMuted && "muted",
    severityOf(problems),
  );
  return (
    <g className={look}>
      <BaseEdge path={path} interactionWidth={14} />
      <path className="tip" d="M0 0l-9 -4.5v9z" transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
      {data.text && (
        <EdgeLabelRenderer>
          <button
            className={`${look} label nopan`}
            title={data.text}
            style={{ translate: `calc(${label.x}px - 50%) calc(${label.y}px - 50%)` }}
            onClick={(event) => (event.stopPropagation(), select(data.place))}
          >
            {data.text}
          </button>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
