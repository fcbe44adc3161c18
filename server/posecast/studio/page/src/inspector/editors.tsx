// The custom editors, for the few fields where the form that is generated from the schema is not enough.
import { routeOf, conditionOf } from "../graph/machine";
import { childFileOf, recordsIn, renameMachine, renameNode } from "../graph/names";
import { reveal } from "../graph/navigation";
import { kindOf, portsOf, titleOf, labelOfKey } from "../graph/tree";
import { nodeMenu } from "../graph/wiring";
import { at, dictAt, keysAt, listAt, textAt, textsAt } from "../json/value";
import { problemsIn, useProblems } from "../project/checks";
import { parentOf, change, fileValue, childOf, rootOf, useValue, valueAt } from "../project/documents";
import { isLayout } from "../project/paths";
import { select } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Messages } from "../widgets/parts";
import { namingFileOf } from "./choices";
import { defaultAt } from "./defaults";
import { ExpressionInput } from "./ExpressionInput";
import { Entries, Form, OrderButtons, removeMember, type Editor } from "./Form";
import { AnyField, BoolField, NumbersField, TextField, type LeafProps } from "./leaves";

// Edits a field that holds a node, with a button that goes to the node and a menu that replaces it. For a state whose
// node has no inputs, such as a clip, it shows that node's fields too.
function Pose({ location, label }: LeafProps) {
  const node = useValue(location);
  const [kind, problems] = [kindOf(node), useProblems(location)];
  const isStates = location.path.at(-3) === "states";
  const isSimple = portsOf(node, namingFileOf(location)).length === 0 && kind !== "machine";
  const items = () => [
    { label: "None", run: () => change(location, undefined) },
    ...nodeMenu(namingFileOf(location), (made) => change(location, made)),
  ];
  return (
    <>
      <div className="pose">
        <button
          className={classes("grow", `kind-${kind}`)}
          disabled={!node}
          onClick={() => (isLayout(location.file) ? select(location) : reveal(location))}
        >
          {node ? titleOf(node) : "none"}
        </button>
        <MenuButton label={`Choose ${label.toLowerCase()}`} items={items}>
          <Icon name="down" />
        </MenuButton>
      </div>
      {node && isStates && isSimple && (
        <div className="block">
          <Form location={childOf(location, kind)} />
          <Messages problems={problems.filter(({ path }) => path.length === location.path.length)} />
        </div>
      )}
    </>
  );
}

// Lists a machine's transitions. With `from`, it lists only those that can leave that state.
export function Transitions({ location, from }: { location: LeafProps["location"]; from?: string }) {
  const leaves = (names: string[]): boolean => from === undefined || names.includes(from) || names.includes("*");
  return listAt(useValue(location)).map(
    (transition, i) =>
      leaves(textsAt(transition, "from")) && (
        <div key={i} className="item" onClick={() => select(childOf(location, i))}>
          <button className="link">{routeOf(transition)}</button>
          <code className="grow">{conditionOf(transition)}</code>
          {from === undefined && <OrderButtons location={childOf(location, i)} />}
        </div>
      ),
  );
}

// Edits a node's id, and updates the variations that refer to it.
function NodeId({ location, label }: LeafProps) {
  return (
    <NameInput
      className=""
      label={label}
      text={textAt(useValue(location))}
      onName={(id) => renameNode(parentOf(location), id)}
    />
  );
}

// Edits a machine's name, and updates the layout file.
function MachineName({ location, label }: LeafProps) {
  const name = textAt(useValue(location));
  const rename = (to: string): void => renameMachine(parentOf(location, 2), to);
  return <NameInput className="" label={label} placeholder={defaultAt(location)} text={name} onName={rename} />;
}

// Chooses among the variations that a child graph's file has.
function ChildVariation(props: LeafProps) {
  return (
    <TextField
      {...props}
      choices={keysAt(fileValue(childFileOf(parentOf(props.location), namingFileOf(props.location))), "variations")}
    />
  );
}

// Edits the inputs that a `group` node passes to its group, with a row for each input that the group declares.
function GroupInputs({ location }: LeafProps) {
  const declared = dictAt(
    fileValue(namingFileOf(location)),
    "groups",
    textAt(valueAt(parentOf(location)), "use"),
    "inputs",
  );
  return [...new Set([...declared.keys(), ...keysAt(valueAt(location))])].map((name) => (
    <div key={name} className="field">
      <span className="label">{name}</span>
      <ExpressionInput
        location={childOf(location, name)}
        label={name}
        placeholder={textAt(declared, name, "default")}
      />
    </div>
  ));
}

// The editor for a parameter's default, by the parameter's type. The other types are edited as JSON.
const editorsOfTypes = new Map<string, Editor>([
  ["bool", BoolField],
  ["id", TextField],
  ["vector", NumbersField],
]);

// Edits a parameter's default, with the editor that suits the parameter's type.
function ParameterDefault(props: LeafProps) {
  const Field = editorsOfTypes.get(textAt(useValue(parentOf(props.location)), "type")) ?? AnyField;
  return <Field {...props} />;
}

// Lists the nodes that a variation changes. A change is edited with its node, but it can be removed here, even after
// the node itself has been deleted.
function Overrides({ location }: LeafProps) {
  const problems = useProblems(location);
  return keysAt(useValue(location)).map((id) => {
    const entry = childOf(location, id);
    const node = recordsIn(rootOf(location.file), "Node").find((each) => textAt(valueAt(each), "id") === id);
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

// Edits a cue's payload, with a row for each field that the rig declares for that cue. Any other payload is edited as a
// plain map.
function Payload({ location }: LeafProps) {
  const declared = dictAt(fileValue(location.file), "cues", textAt(valueAt(parentOf(location)), "cue"));
  const hasOthers = keysAt(useValue(location)).some((key) => !declared.has(key));
  if (declared.size === 0 || hasOthers) return <Entries location={location} />;
  return [...declared].map(([name, field]) => {
    const props = {
      location: childOf(location, name),
      label: name,
      placeholder: textAt(field, "default") || textAt(field, "type"),
    };
    const choices = at(field, "one_of") ? textsAt(field, "one_of") : undefined;
    return (
      <div key={name} className="field">
        <span className="label">{labelOfKey(name)}</span>
        {textAt(field, "type") === "string" ? <TextField {...props} choices={choices} /> : <AnyField {...props} />}
      </div>
    );
  });
}

// The graph's top-level fields that have a panel, a diagram or a tab of their own.
const inPanels = ["parameters", "values", "pose", "variations", "masks", "groups"].map((key) => `Graph.${key}`);
// All the fields that the inspector hides, because they are edited in a panel, in a diagram or on another tab.
const elsewhere = [...inPanels, "MachineNode.states", "Rig.clips", "Rig.masks", "RigClip.tracks", "Group.pose"];

// The custom editors, in the form that the CustomEditors context takes.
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
