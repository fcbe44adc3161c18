// The side panels of the Graph tab.
import { graphFiles, slotNames } from "../graph/names";
import { reveal } from "../graph/navigation";
import { AddButton, Entries } from "../inspector/Form";
import { dict, dictAt, keysAt, unusedName } from "../json/value";
import { change, childOf, rootOf, useValue } from "../project/documents";
import { select, shownFile, useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { Choice } from "../widgets/inputs";
import { classes, Panel } from "../widgets/parts";
import { Layers } from "./Layers";
import { Parameters } from "./Parameters";

// Lists a graph's variations. The chosen one plays in the preview, and takes the overrides that are made in the
// inspector.
function Variations({ file }: { file: string }) {
  const location = childOf(rootOf(file), "variations");
  const variations = dictAt(useValue(location));
  const shown = useView((view) => view.variation);
  const pick = (variation: string): void =>
    useView.setState({ variation, selection: variation ? childOf(location, variation) : undefined });
  const add = (): void => {
    const name = unusedName("variation", variations.keys());
    change(childOf(location, name), dict());
    pick(name);
  };
  return (
    <Panel title="Variations" action={<Button icon="add" label="Add a variation" run={add} />}>
      {variations.size > 0 &&
        ["", ...variations.keys()].map((name) => (
          <button key={name} className={classes("item", name === shown && "selected")} onClick={() => pick(name)}>
            <span className="grow">{name || "Default"}</span>
            <small>{keysAt(variations, name, "nodes").join(", ")}</small>
          </button>
        ))}
      {shown && <p className="hint">Select a node to override it.</p>}
    </Panel>
  );
}

// Lists a graph's groups. A click opens the group's canvas.
function Groups({ file }: { file: string }) {
  const location = childOf(rootOf(file), "groups");
  const open = (name: string): void => {
    reveal(childOf(location, name, "pose"));
    select(childOf(location, name));
  };
  return (
    <Panel title="Groups" action={<AddButton location={location} label="Add a group" />}>
      {keysAt(useValue(location)).map((name) => (
        <button key={name} className="item" onClick={() => open(name)}>
          {name}
        </button>
      ))}
    </Panel>
  );
}

// Attaches graphs to the preview's slots, as game code would. It changes no file.
function Slots({ file }: { file: string }) {
  const attached = useView((view) => view.attached);
  useValue(rootOf(file));
  const slots = slotNames(file);
  const attach = (slot: string, graph: string): void =>
    useView.setState({ attached: new Map([...new Map(attached).set(slot, graph)].filter(([, each]) => each !== "")) });
  if (slots.length === 0) return null;
  return (
    <Panel title="Slots in the preview">
      {slots.map((slot) => (
        <div key={slot} className="item">
          <span className="grow">{slot}</span>
          <Choice
            label={`Attach to ${slot}`}
            chosen={attached.get(slot) ?? ""}
            none="nothing"
            choices={graphFiles().filter((other) => other !== file)}
            onChoice={(graph) => attach(slot, graph)}
          />
        </div>
      ))}
    </Panel>
  );
}

// The Graph tab's sidebar. Values, layers and groups are those of the graph on display, which may be a child of the
// open file. Slots and variations are always the open file's.
export function GraphPanels() {
  const [file, shown] = [useView((view) => view.file), useView(shownFile)];
  const values = childOf(rootOf(shown), "values");
  return (
    <>
      <Parameters file={file} />
      {shown !== file && <Parameters file={shown} isChild />}
      <Panel title="Values" action={<AddButton location={values} label="Add a value" />}>
        <Entries location={values} />
      </Panel>
      <Layers file={shown} />
      <Slots file={file} />
      <Variations file={file} />
      <Groups file={shown} />
      <div className="stack">
        <Button hint="Its rig, sync groups and delivery of events" run={() => select(rootOf(shown))}>
          Graph settings…
        </Button>
      </div>
    </>
  );
}
