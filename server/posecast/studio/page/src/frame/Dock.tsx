// Under the canvas: why the character is not moving on, what it has signalled, and what is wrong with its files.
import type { LoggedEvent, WayOut } from "../api";
import { reveal } from "../graph/trail";
import { settingText } from "../panels/Parameters";
import { useLogic, useShown } from "../preview/shown";
import { useChecks, type Problem } from "../project/checks";
import { fileValue } from "../project/documents";
import { fileName, isGraph } from "../project/paths";
import { useView } from "../view";
import { classes, Panel } from "../widgets/parts";

function WaysOut() {
  const ways = JSON.parse(useLogic((logic) => JSON.stringify(logic?.transitions ?? []))) as WayOut[];
  return (
    <Panel title="Waiting for">
      {ways.map(({ machine, from, to, holds, fails, reads }, i) => (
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
                .map(([name, value]) => `${name} = ${settingText(value) || "''"}`)
                .join(", ")}
            </small>
          </span>
        </div>
      ))}
    </Panel>
  );
}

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

export function Dock() {
  const tab = useView((view) => view.tab);
  const isRunning = tab === "graph" || tab === "live";
  return (
    <div className="dock">
      {isRunning && <WaysOut />}
      {isRunning && <EventLog />}
      <Problems />
    </div>
  );
}
