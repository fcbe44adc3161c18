// The few fields for which the schema's own form would not do.
import { routeOf, conditionOf } from "../graph/machine";
import { childFileOf, recordsIn, renameMachine, renameNode } from "../graph/names";
import { reveal } from "../graph/trail";
import { kindOf, portsOf, titleOf, wordsOf } from "../graph/tree";
import { nodeMenu } from "../graph/wiring";
import { at, dictAt, keysAt, listAt, textAt, textsAt } from "../json/value";
import { problemsIn, useProblems } from "../project/checks";
import { above, change, fileValue, inside, rootOf, useValue, valueAt } from "../project/documents";
import { isLayout } from "../project/paths";
import { select } from "../view";
import { Button, Icon } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Messages } from "../widgets/parts";
import { homeOf } from "./choices";
import { ExpressionInput } from "./ExpressionInput";
import { Entries, Form, Order, removeMember, type Editor } from "./Form";
import { AnyField, BoolField, NumbersField, TextField, type LeafProps } from "./leaves";

// A pose in another thing's form. That of a state shows its fields too, if it is only a clip.
function Pose({ place, label }: LeafProps) {
  const node = useValue(place);
  const [kind, problems] = [kindOf(node), useProblems(place)];
  const isStates = place.path.at(-3) === "states";
  const isSimple = portsOf(node, homeOf(place)).length === 0 && kind !== "machine";
  const items = () => [
    { label: "None", run: () => change(place, undefined) },
    ...nodeMenu(homeOf(place), (made) => change(place, made)),
  ];
  return (
    <>
      <div className="pose">
        <button
          className={classes("grow", `kind-${kind}`)}
          disabled={!node}
          onClick={() => (isLayout(place.file) ? select(place) : reveal(place))}
        >
          {node ? titleOf(node) : "none"}
        </button>
        <MenuButton label={`Choose ${label.toLowerCase()}`} items={items}>
          <Icon name="down" />
        </MenuButton>
      </div>
      {node && isStates && isSimple && (
        <div className="block">
          <Form place={inside(place, kind)} />
          <Messages problems={problems.filter(({ path }) => path.length === place.path.length)} />
        </div>
      )}
    </>
  );
}

// With `from`, only those out of that state.
export function Transitions({ place, from }: { place: LeafProps["place"]; from?: string }) {
  const leaves = (names: string[]): boolean => from === undefined || names.includes(from) || names.includes("*");
  return listAt(useValue(place)).map(
    (transition, i) =>
      leaves(textsAt(transition, "from")) && (
        <div key={i} className="item" onClick={() => select(inside(place, i))}>
          <button className="link">{routeOf(transition)}</button>
          <code className="grow">{conditionOf(transition)}</code>
          {from === undefined && <Order place={inside(place, i)} />}
        </div>
      ),
  );
}

function NodeId({ place, label }: LeafProps) {
  return (
    <NameInput
      className=""
      label={label}
      text={textAt(useValue(place))}
      onName={(id) => renameNode(above(place), id)}
    />
  );
}

function MachineName({ place, label }: LeafProps) {
  const name = textAt(useValue(place));
  const rename = (to: string): void => renameMachine(above(place, 2), to);
  return <NameInput className="" label={label} placeholder="main" text={name} onName={rename} />;
}

function ChildVariation(props: LeafProps) {
  return (
    <TextField
      {...props}
      choices={keysAt(fileValue(childFileOf(above(props.place), homeOf(props.place))), "variations")}
    />
  );
}

function GroupInputs({ place }: LeafProps) {
  const declared = dictAt(fileValue(homeOf(place)), "groups", textAt(valueAt(above(place)), "use"), "inputs");
  return [...new Set([...declared.keys(), ...keysAt(valueAt(place))])].map((name) => (
    <div key={name} className="field">
      <span className="label">{name}</span>
      <ExpressionInput place={inside(place, name)} label={name} placeholder={textAt(declared, name, "default")} />
    </div>
  ));
}

const editorsOfTypes = new Map<string, Editor>([
  ["bool", BoolField],
  ["id", TextField],
  ["vector", NumbersField],
]);

function ParameterDefault(props: LeafProps) {
  const Field = editorsOfTypes.get(textAt(useValue(above(props.place)), "type")) ?? AnyField;
  return <Field {...props} />;
}

// Each is edited with its node. Here it can be removed even when that has been.
function Overrides({ place }: LeafProps) {
  const problems = useProblems(place);
  return keysAt(useValue(place)).map((id) => {
    const entry = inside(place, id);
    const node = recordsIn(rootOf(place.file), "Node").find((each) => textAt(valueAt(each), "id") === id);
    return (
      <div key={id}>
        <div className="item">
          <Button className="link grow" isDisabled={!node} run={() => node && reveal(node)}>
            {id}
          </Button>
          <Button icon="remove" label={`Revert ${id}`} run={() => removeMember(entry)} />
        </div>
        <Messages problems={problemsIn(problems, entry)} />
      </div>
    );
  });
}

// The fields that the rig declares for its cue, if it does.
function Payload({ place }: LeafProps) {
  const declared = dictAt(fileValue(place.file), "cues", textAt(valueAt(above(place)), "cue"));
  const hasOthers = keysAt(useValue(place)).some((key) => !declared.has(key));
  if (declared.size === 0 || hasOthers) return <Entries place={place} />;
  return [...declared].map(([name, field]) => {
    const props = {
      place: inside(place, name),
      label: name,
      description: `Default: ${textAt(field, "default") || textAt(field, "type")}.`,
    };
    const choices = at(field, "one_of") ? textsAt(field, "one_of") : undefined;
    return (
      <div key={name} className="field">
        <span className="label">{wordsOf(name)}</span>
        {textAt(field, "type") === "string" ? <TextField {...props} choices={choices} /> : <AnyField {...props} />}
      </div>
    );
  });
}

const inPanels = ["parameters", "values", "pose", "variations", "masks", "groups"].map((key) => `Graph.${key}`);
const elsewhere = [...inPanels, "MachineNode.states", "Rig.clips", "Rig.masks", "RigClip.tracks", "Group.pose"];

export const editors = new Map<string, Editor | null>([
  ["Node", Pose],
  ["Node.id", NodeId],
  ["MachineNode.name", MachineName],
  ["MachineNode.transitions", Transitions],
  ["GraphNode.variation", ChildVariation],
  ["GroupNode.inputs", GroupInputs],
  ["Parameter.default", ParameterDefault],
  ["Variation.nodes", Overrides],
  ["TrackEvent.payload", Payload],
  ...elsewhere.map((field) => [field, null] as const),
]);
