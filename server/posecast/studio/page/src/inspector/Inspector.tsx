import type { ReactNode } from "react";
import { useOpenClip } from "../clips/Clips";
import { kindOfEvent } from "../clips/events";
import { actionsFor, transitionMenu } from "../graph/actions";
import { routeOf } from "../graph/machine";
import { rename } from "../graph/names";
import { isNode, kindOf, labelOf, shapeOfKind, titleOf, wordsOf } from "../graph/tree";
import { at, pointerOf, textAt, type Value } from "../json/value";
import { above, inside, lastKey, shapeOf, valueAt, type Place } from "../project/documents";
import { fileName, isRig } from "../project/paths";
import { useView } from "../view";
import { Button, Icon } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { Transitions } from "./editors";
import { Form, ValueEditor, type Editor } from "./Form";
import { NodeForm } from "./NodeForm";

function titleFor(place: Place, record: string, value: Value | undefined): ReactNode {
  if (place.path.length === 0) return fileName(place.file);
  if (record === "Node") return titleOf(value);
  if (record === "Transition" || record === "MachineNode.Entry") return routeOf(value);
  if (record === "TrackEvent") return textAt(value, kindOfEvent(value));
  if (record === "RigClip") return lastKey(place);
  if (shapeOf(above(place)).kind !== "map") return labelOf(value ?? null, Number(lastKey(place)));
  return <NameInput label="Its name" text={lastKey(place)} onName={(name) => rename(place, name)} />;
}

function StateForm({ place }: { place: Place }) {
  return (
    <>
      <Form place={place} shows={(key) => key === "pose"} />
      <div className="field">
        <span className="label set">Transitions</span>
        <span>
          <MenuButton className="bare" label="Add a transition" items={() => transitionMenu(place)}>
            <Icon name="add" />
          </MenuButton>
        </span>
      </div>
      <Transitions place={inside(above(place, 2), "transitions")} from={lastKey(place)} />
      <hr />
      <Form place={place} shows={(key) => key !== "pose"} isPart />
    </>
  );
}

// Its times are asked for as it has them: in seconds or in frames.
function EventForm({ place }: { place: Place }) {
  const event = valueAt(place);
  const unused = at(event, "frame") === undefined ? ["frame", "end_frame"] : ["time", "end"];
  if (["id", "foot"].includes(kindOfEvent(event))) unused.push("payload");
  return <Form place={place} shows={(key) => at(event, key) !== undefined || !unused.includes(key)} />;
}

const forms = new Map([
  ["Node", NodeForm],
  ["State", StateForm],
  ["TrackEvent", EventForm],
]);

export function Inspector() {
  const { tab, trail, selection } = useView();
  const { rig, clip, placeOf } = useOpenClip();
  const crumb = trail.at(-1);
  const unselected = {
    graph: crumb && valueAt(crumb) ? crumb : undefined,
    clips: clip && isRig(rig) ? placeOf(clip.name) : undefined,
    masks: undefined,
  };
  const chosen = selection ?? unselected[tab === "live" ? "graph" : tab];
  if (!chosen) return <section className="inspector" aria-label="Inspector" />;

  const place = { file: chosen.file, path: chosen.path };
  const [shape, value] = [shapeOf(place), valueAt(place)];
  const record = shape.kind === "record" ? shape.name : "";
  const kind = isNode(shape) ? kindOf(value) : "";
  const noun = kind ? wordsOf(kind) : wordsOf(record.replace(/^(Rig|Track|\w+\.)(?=\w)/, "").toLowerCase());
  const title = titleFor(place, record, value);
  const Body: Editor = forms.get(record) ?? (record ? Form : ValueEditor);
  return (
    <section className="inspector" aria-label="Inspector">
      <header title={kind && shapeOfKind(kind).description}>
        {noun !== title && <small>{noun}</small>}
        <h2>{title}</h2>
      </header>
      {selection && (
        <div className="actions">
          {actionsFor(place).map(({ label, run }) => (
            <Button key={label} run={run}>
              {label}
            </Button>
          ))}
        </div>
      )}
      <div className="body" key={place.file + pointerOf(place.path)}>
        <Body place={place} label={lastKey(place)} isNeeded />
      </div>
    </section>
  );
}
