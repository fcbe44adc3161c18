import { graphFiles, slotNames } from "../graph/names";
import { reveal } from "../graph/trail";
import { AddButton, Entries } from "../inspector/Form";
import { dict, dictAt, keysAt, unusedName } from "../json/value";
import { change, inside, rootOf, useValue } from "../project/documents";
import { select, shownFile, useView } from "../view";
import { Button } from "../widgets/buttons";
import { Choice } from "../widgets/inputs";
import { classes, Panel } from "../widgets/parts";
import { Layers } from "./Layers";
import { Parameters } from "./Parameters";

function Variations({ file }: { file: string }) {
  const place = inside(rootOf(file), "variations");
  const variations = dictAt(useValue(place));
  const shown = useView((view) => view.variation);
  const pick = (variation: string): void =>
    useView.setState({ variation, selection: variation ? inside(place, variation) : undefined });
  const add = (): void => {
    const name = unusedName("variation", variations.keys());
    change(inside(place, name), dict());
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

function Groups({ file }: { file: string }) {
  const place = inside(rootOf(file), "groups");
  const open = (name: string): void => {
    reveal(inside(place, name, "pose"));
    select(inside(place, name));
  };
  return (
    <Panel title="Groups" action={<AddButton place={place} label="Add a group" />}>
      {keysAt(useValue(place)).map((name) => (
        <button key={name} className="item" onClick={() => open(name)}>
          {name}
        </button>
      ))}
    </Panel>
  );
}

// It stands in for game code, and changes no file.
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

export function GraphPanels() {
  const [file, shown] = [useView((view) => view.file), useView(shownFile)];
  const values = inside(rootOf(shown), "values");
  return (
    <>
      <Parameters file={file} />
      {shown !== file && <Parameters file={shown} isChild />}
      <Panel title="Values" action={<AddButton place={values} label="Add a value" />}>
        <Entries place={values} />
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
