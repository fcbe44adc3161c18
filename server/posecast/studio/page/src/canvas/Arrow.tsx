// Draws a transition on a state canvas, from the edge of one card to the edge of another.
//
// A *state canvas* is the diagram of a state machine, and a *card* is the box of one state on it.
import {
  BaseEdge,
  EdgeLabelRenderer,
  useInternalNode,
  type Edge,
  type EdgeProps,
  type InternalNode,
} from "@xyflow/react";
import { ownMember } from "../api";
import type { Point } from "../graph/layout";
import { anyName } from "../graph/machine";
import { useLogic } from "../preview/shown";
import { useProblems } from "../project/checks";
import { sameLocation, type JsonLocation } from "../project/documents";
import { select, useView } from "../project/view";
import { classes, severityOf } from "../widgets/parts";
import type { Route } from "./arrange";
import { direct, looped, routed, type Box, type Curve } from "./curves";

// The data of one arrow. A transition with several sources has an arrow for each.
export type ArrowEdge = Edge<{
  location: JsonLocation; // Where the transition is written in its file.
  machine: string;
  from: string;
  to: string;
  text: string; // The label, which shows the transition's condition.
  isMuted: boolean; // Whether the transition is disabled by its `mute` field.
  lane: number; // The arrow's index among those that go from the same card to the same card.
  route?: Route & { ends: Point[] }; // The automatic route, which applies only while the cards are at `ends`.
}>;

// Returns a card's rectangle, positioned by its centre.
function boxOf({ position, width = 0, height = 0 }: InternalNode): Box {
  return { x: position.x + width / 2, y: position.y + height / 2, width, height };
}

// Returns an arrow's curve: the automatic route if neither card has been moved, or else a direct one.
function curveOf(start: InternalNode, end: InternalNode, { route, lane }: NonNullable<ArrowEdge["data"]>): Curve {
  const [from, to] = [boxOf(start), boxOf(end)];
  const holds = [start, end].every(({ position: { x, y } }, i) => x === route?.ends[i]?.x && y === route.ends[i].y);
  if (start === end) return looped(from, lane, holds ? route : undefined);
  return holds && route ? routed(from, to, route) : direct(from, to, lane);
}

// Draws one arrow, which is highlighted while its transition is fading or waiting to be taken.
export function Arrow({ source, target, data }: EdgeProps<ArrowEdge>) {
  const [start, end] = [useInternalNode(source), useInternalNode(target)];
  const isSelected = useView(({ selection }) => sameLocation(selection, data?.location));
  const isTransition = typeof data?.location.path.at(-1) === "number";
  const problems = useProblems(isTransition && data ? data.location : { file: "", path: [] });
  const activity = useLogic((logic) => {
    const fade = ownMember(logic?.machines, data?.machine ?? "")?.transition;
    if (fade && fade.to === data?.to && (data.from === fade.from || data.from === anyName)) return "running";
    const isPending = logic?.transitions.some(
      ({ machine, index, from }) =>
        machine === data?.machine &&
        index === data.location.path.at(-1) &&
        (data.from === from || data.from === anyName),
    );
    return isPending ? "waiting" : undefined;
  });
  if (!start || !end || !data) return null;

  const { path, label, tip, angle } = curveOf(start, end, data);
  const className = classes(
    "arrow",
    activity,
    isSelected && isTransition && "selected",
    data.isMuted && "muted",
    severityOf(problems),
  );
  return (
    <g className={className}>
      <BaseEdge path={path} interactionWidth={14} />
      <path className="tip" d="M0 0l-9 -4.5v9z" transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`} />
      {data.text && (
        <EdgeLabelRenderer>
          <button
            className={`${className} label nopan`}
            title={data.text}
            style={{ translate: `calc(${label.x}px - 50%) calc(${label.y}px - 50%)` }}
            onClick={(event) => (event.stopPropagation(), select(data.location))}
          >
            {data.text}
          </button>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
