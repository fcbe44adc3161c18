// The panels under the graph's diagram: the character's pending transitions, the events that it has fired, and the
// problems in its files.
import type { LoggedEvent, PendingTransition } from "../api";
import { reveal } from "../graph/navigation";
import { parameterText } from "../panels/Parameters";
import { useLogic, useShown } from "../preview/shown";
import { useChecks, type Problem } from "../project/checks";
import { fileValue } from "../project/documents";
import { fileName, isGraph } from "../project/paths";
import { useView } from "../project/view";
import { classes, Panel } from "../widgets/parts";

// Lists each transition out of the active states, with the parts of its condition that fail and the values that they
// read.
function PendingTransitions() {
  const transitions = JSON.parse(useLogic((logic) => JSON.stringify(logic?.transitions ?? []))) as PendingTransition[];
  return (
    <Panel title="Waiting for">
      {transitions.map(({ machine, from, to, holds, fails, reads }, i) => (
        <div key={i} className="way">
          <span title={`In machine ${machine}`}>
            {machine !== "main" && <small>{machine} </small>}
            {from} → {to}
          </span>
          <span>
            {fails.map((text, k) => (
              <code key={k} className="fails" title="This does not hold">
                {text}
              </code>
            ))}
            {holds.map((text, k) => (
              <code key={k} className="holds" title="This holds">
                {text}
              </code>
            ))}
            <small>
              {Object.entries(reads)
                .filter(([name]) => ![...fails, ...holds].some((text) => text.replace("!", "") === name))
                .map(([name, value]) => `${name} = ${parameterText(value) || "''"}`)
                .join(", ")}
            </small>
          </span>
        </div>
      ))}
    </Panel>
  );
}

// Lists the events that the character has fired recently, newest first.
function EventLog() {
  const events = JSON.parse(useShown(({ frame }) => JSON.stringify(frame?.events ?? []))) as LoggedEvent[];
  return (
    <Panel title="Events">
      {events.reverse().map(({ seconds, name, kind, phase, source, payload }, i) => (
        <div key={i} className="logged" title={`${kind} from ${source}`}>
          <output>{seconds.toFixed(2)}</output>
          <b className={kind}>{name}</b>{" "}
          <small>
            {phase !== "point" && phase} {payload}
          </small>
        </div>
      ))}
    </Panel>
  );
}

// Switches to the tab and the value that a problem is about.
function goTo(problem: Problem): void {
  const [section, name] = problem.path;
  if (fileValue(problem.file) === undefined) return;
  if (section === "masks")
    return useView.setState({ tab: "masks", mask: { file: problem.file, path: problem.path.slice(0, 2) } });
  if (!isGraph(problem.file)) {
    const selection = section === "clips" ? undefined : { file: problem.file, path: [] };
    return useView.setState({ tab: "clips", selection, ...(section === "clips" && { clip: String(name) }) });
  }
  useView.setState({ tab: "graph" });
  reveal(problem);
}

// Lists the errors and then the warnings. A click goes to the problem.
export function Problems() {
  const problems = useChecks((checks) => checks.problems);
  if (problems.length === 0) return null;
  return (
    <Panel title="Problems">
      {problems
        .toSorted((a, b) => Number(b.isError) - Number(a.isError))
        .map((problem, i) => (
          <button
            key={i}
            className={classes("message", problem.isError ? "error" : "warning")}
            onClick={() => goTo(problem)}
          >
            {problem.message}{" "}
            <small>
              {fileName(problem.file)}
              {problem.line > 0 && `:${problem.line}`}
            </small>
          </button>
        ))}
    </Panel>
  );
}

// The bottom row of panels. Transitions and events are shown only on the tabs where a graph is running.
export function Dock() {
  const tab = useView((view) => view.tab);
  const isRunning = tab === "graph" || tab === "live";
  return (
    <div className="dock">
      {isRunning && <PendingTransitions />}
      {isRunning && <EventLog />}
      <Problems />
    </div>
  );
}
