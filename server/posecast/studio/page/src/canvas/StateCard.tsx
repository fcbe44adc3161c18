import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { own } from "../api";
import { any, entry, exit } from "../graph/machine";
import { kindOf, titleOf, wordsOf } from "../graph/tree";
import { at, type Value } from "../json/value";
import { useLogic } from "../preview/shown";
import { useProblems } from "../project/checks";
import { samePlace, type Place } from "../project/documents";
import { useView } from "../view";
import { classes, severityOf } from "../widgets/parts";
import { inPercent, ProblemBadge, Progress } from "./marks";

// `machine` is its name to the runtime.
export type StateNode = Node<{ place?: Place; name: string; state?: Value; machine: string }>;

export const terminals = new Map([
  [entry, "Entry"],
  [any, "Any"],
  [exit, "Exit"],
]);

function Handles({ name }: { name: string }) {
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} className="unseen" />
      {name !== exit && <Handle type="source" position={Position.Bottom} title="Drag to another state" />}
    </>
  );
}

export function Terminal({ data: { name } }: NodeProps<StateNode>) {
  return (
    <div className={`terminal is-${terminals.get(name)?.toLowerCase()}`}>
      {terminals.get(name)}
      <Handles name={name} />
    </div>
  );
}

function summaryOf(pose: Value): string {
  const [title, noun] = [titleOf(pose), wordsOf(kindOf(pose))];
  return kindOf(pose) === "clip" || title === noun ? title : `${noun} · ${title}`;
}

export function StateCard({ data: { place, name, state, machine } }: NodeProps<StateNode>) {
  const isSelected = useView(({ selection }) => samePlace(selection, place));
  const problems = useProblems(place ?? { file: "", path: [] });
  const progress = useLogic((logic) => {
    const running = own(logic?.machines, machine);
    return running?.state === name ? inPercent(running.normalized_time) : undefined;
  });
  const weight = useLogic((logic) => {
    const uses = logic?.weights.filter((each) => each.state === `${machine}/${name}`) ?? [];
    return inPercent(uses.reduce((sum, use) => sum + use.weight, 0));
  });
  const pose = at(state, "pose");
  const kind = kindOf(pose);
  const plays = pose ? summaryOf(pose) : "off";
  return (
    <div
      className={classes(
        "card state",
        `kind-${kind || "off"}`,
        isSelected && "selected",
        progress !== undefined && "active",
        !!weight && "running",
        severityOf(problems),
      )}
      aria-current={progress !== undefined}
    >
      <header>
        <b title={name}>{name}</b>
        <small>{weight && weight < 100 ? `${weight}%` : ""}</small>
      </header>
      <div className="detail" title={plays}>
        {plays}
      </div>
      <Progress percent={progress} />
      <Handles name={name} />
      <ProblemBadge problems={problems} />
    </div>
  );
}
