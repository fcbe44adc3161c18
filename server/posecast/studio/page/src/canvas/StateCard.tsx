// Draws the *cards* of a state machine's diagram: a box for each state, and for Entry, Any and Exit.
import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { ownMember } from "../api";
import { anyName, entryName, exitName } from "../graph/machine";
import { kindOf, titleOf, labelOfKey } from "../graph/tree";
import { at, type Value } from "../json/value";
import { useLogic } from "../preview/shown";
import { useProblems } from "../project/checks";
import { sameLocation, type JsonLocation } from "../project/documents";
import { useView } from "../project/view";
import { classes, severityOf } from "../widgets/parts";
import { wholePercent, ProblemBadge, Progress } from "./indicators";

// The data of one card. `machine` is the machine's name as the runtime reports it, prefixed with the child graphs,
// groups and slots that it runs inside.
export type StateNode = Node<{ location?: JsonLocation; name: string; state?: Value; machine: string }>;

// The labels of the three cards that are not states, keyed by their reserved names.
export const terminals = new Map([
  [entryName, "Entry"],
  [anyName, "Any"],
  [exitName, "Exit"],
]);

// The connectors that React Flow attaches a card's arrows to. The user drags from the lower one to add a transition.
function Handles({ name }: { name: string }) {
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} className="unseen" />
      {name !== exitName && <Handle type="source" position={Position.Bottom} title="Drag to another state" />}
    </>
  );
}

// Draws the Entry, Any or Exit card.
export function Terminal({ data: { name } }: NodeProps<StateNode>) {
  return (
    <div className={`terminal is-${terminals.get(name)?.toLowerCase()}`}>
      {terminals.get(name)}
      <Handles name={name} />
    </div>
  );
}

// Returns one line that says what a state plays.
function summaryOf(pose: Value): string {
  const [title, noun] = [titleOf(pose), labelOfKey(kindOf(pose))];
  return kindOf(pose) === "clip" || title === noun ? title : `${noun} · ${title}`;
}

// Draws one state, with its problems, and its weight and progress while it runs.
export function StateCard({ data: { location, name, state, machine } }: NodeProps<StateNode>) {
  const isSelected = useView(({ selection }) => sameLocation(selection, location));
  const problems = useProblems(location ?? { file: "", path: [] });
  const progress = useLogic((logic) => {
    const running = ownMember(logic?.machines, machine);
    return running?.state === name ? wholePercent(running.normalized_time) : undefined;
  });
  const weight = useLogic((logic) => {
    const uses = logic?.weights.filter((each) => each.state === `${machine}/${name}`) ?? [];
    return wholePercent(uses.reduce((sum, use) => sum + use.weight, 0));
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
