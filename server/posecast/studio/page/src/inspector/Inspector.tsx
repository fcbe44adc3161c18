// The inspector, which shows a form for the selected value.
import type { ReactNode } from "react";
import { useOpenClip } from "../clips/Clips";
import { kindOfEvent } from "../clips/events";
import { actionsFor, transitionMenu } from "../graph/actions";
import { routeOf } from "../graph/machine";
import { rename } from "../graph/names";
import { isNode, kindOf, labelOfElement, shapeOfKind, titleOf, labelOfKey } from "../graph/tree";
import { at, pointerOf, textAt, type Value } from "../json/value";
import { parentOf, childOf, lastKey, shapeOf, valueAt, type JsonLocation } from "../project/documents";
import { fileName, isRig } from "../project/paths";
import { useView } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { Transitions } from "./editors";
import { Form, ValueEditor, type Editor } from "./Form";
import { NodeForm } from "./NodeForm";

// Returns the inspector's heading for a value. `record` is the name of the value's message type, if it has one. For an
// entry of a map, the heading is a text field that renames the entry.
function titleFor(location: JsonLocation, record: string, value: Value | undefined): ReactNode {
  if (location.path.length === 0) return fileName(location.file);
  if (record === "Node") return titleOf(value);
  if (record === "Transition" || record === "MachineNode.Entry") return routeOf(value);
  if (record === "TrackEvent") return textAt(value, kindOfEvent(value));
  if (record === "RigClip") return lastKey(location);
  if (shapeOf(parentOf(location)).kind !== "map") return labelOfElement(value ?? null, Number(lastKey(location)));
  return <NameInput label="Its name" text={lastKey(location)} onName={(name) => rename(location, name)} />;
}

// The form of a state: its pose, then the transitions out of it, and then its other fields.
function StateForm({ location }: { location: JsonLocation }) {
  return (
    <>
      <Form location={location} shows={(key) => key === "pose"} />
      <div className="field">
        <span className="label set">Transitions</span>
        <span>
          <MenuButton className="bare" label="Add a transition" items={() => transitionMenu(location)}>
            <Icon name="add" />
          </MenuButton>
        </span>
      </div>
      <Transitions location={childOf(parentOf(location, 2), "transitions")} from={lastKey(location)} />
      <hr />
      <Form location={location} shows={(key) => key !== "pose"} isPart />
    </>
  );
}

// The form of a clip's event. It offers the times in the unit that the event already uses: seconds or frames.
function EventForm({ location }: { location: JsonLocation }) {
  const event = valueAt(location);
  const unused = at(event, "frame") === undefined ? ["frame", "end_frame"] : ["time", "end"];
  if (["id", "foot"].includes(kindOfEvent(event))) unused.push("payload");
  return <Form location={location} shows={(key) => at(event, key) !== undefined || !unused.includes(key)} />;
}

// The custom forms, by message type. All other types get a form that is generated from the schema.
const forms = new Map([
  ["Node", NodeForm],
  ["State", StateForm],
  ["TrackEvent", EventForm],
]);

// Shows the form for the selection. With nothing selected, it shows the form for the current diagram's root node, or
// for the current clip.
export function Inspector() {
  const { tab, breadcrumbs, selection } = useView();
  const { rig, clip, locationOf } = useOpenClip();
  const crumb = breadcrumbs.at(-1);
  const unselected = {
    graph: crumb && valueAt(crumb) ? crumb : undefined,
    clips: clip && isRig(rig) ? locationOf(clip.name) : undefined,
    masks: undefined,
  };
  const chosen = selection ?? unselected[tab === "live" ? "graph" : tab];
  if (!chosen) return <section className="inspector" aria-label="Inspector" />;

  const location = { file: chosen.file, path: chosen.path };
  const [shape, value] = [shapeOf(location), valueAt(location)];
  const record = shape.kind === "record" ? shape.name : "";
  const kind = isNode(shape) ? kindOf(value) : "";
  const noun = kind ? labelOfKey(kind) : labelOfKey(record.replace(/^(Rig|Track|\w+\.)(?=\w)/, "").toLowerCase());
  const title = titleFor(location, record, value);
  const Body: Editor = forms.get(record) ?? (record ? Form : ValueEditor);
  return (
    <section className="inspector" aria-label="Inspector">
      <header title={kind && shapeOfKind(kind).description}>
        {noun !== title && <small>{noun}</small>}
        <h2>{title}</h2>
      </header>
      {selection && (
        <div className="actions">
          {actionsFor(location).map(({ label, run }) => (
            <Button key={label} run={run}>
              {label}
            </Button>
          ))}
        </div>
      )}
      <div className="body" key={location.file + pointerOf(location.path)}>
        <Body location={location} label={lastKey(location)} isNeeded />
      </div>
    </section>
  );
}
