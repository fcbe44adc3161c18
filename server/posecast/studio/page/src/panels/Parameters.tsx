// The Parameters panels, which declare a graph's parameters, set them in the preview, and show them on a live server.
import { ownMember, type ParameterType, type ParameterValue, type Vector } from "../api";
import { rename } from "../graph/names";
import { parseNumbers } from "../inspector/leaves";
import { parseNumber } from "../json/read";
import { shapeAt } from "../json/shape";
import { dict, dictAt, keysAt, numberAt, textAt, unusedName, type Value } from "../json/value";
import { setParameter, usePlayer } from "../preview/player";
import { useLogic } from "../preview/shown";
import { graphShape } from "../project/about";
import { useProblems } from "../project/checks";
import {
  change,
  fileValue,
  childOf,
  lastKey,
  rootOf,
  sameLocation,
  useValue,
  type JsonLocation,
} from "../project/documents";
import { select, useView } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { NameInput, TextInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Panel, rounded, severityOf } from "../widgets/parts";

// Returns a parameter's value as short text. A target shows only its position.
export function parameterText(setting: ParameterValue | undefined): string {
  if (typeof setting === "number") return String(rounded(setting, 3));
  if (Array.isArray(setting)) return setting.map(parameterText).join(", ");
  return typeof setting === "object" && setting ? parameterText(setting.position) : String(setting ?? "");
}

// Returns the ends of a parameter's slider. Without a `min` or a `max`, the slider runs from 0 to twice the default,
// and is at least `span` long.
function rangeOf(parameter: Value, span: number): { least: number; most: number } {
  const [min, max] = [numberAt(parameter, "min"), numberAt(parameter, "max")];
  const reach = 2 * (numberAt(parameter, "default") ?? 0);
  const least = min ?? Math.min(0, reach, (max ?? 1) - 1);
  return { least, most: max ?? Math.max(least + span, reach) };
}

// The input widget that sets a parameter in the preview: a button, checkbox, text field or slider, according to its
// type.
function Control({ name, parameter }: { name: string; parameter: Value }) {
  const held = usePlayer((player) => player.held.get(name));
  const shown = useLogic((logic) => parameterText(ownMember(logic?.parameters, name)));
  const text = held === undefined ? shown : parameterText(held);
  const set = (value: ParameterValue | undefined): void => void (value !== undefined && setParameter(name, value));
  const type = textAt(parameter, "type") as ParameterType;
  const label = `Value of ${name}`;
  switch (type) {
    case "trigger":
      return (
        <Button className="fire" label={`Fire ${name}`} isOn={text === "true"} run={() => set(text !== "true")}>
          Fire
        </Button>
      );
    case "bool":
      return (
        <input
          type="checkbox"
          aria-label={label}
          checked={text === "true"}
          onChange={(event) => set(event.target.checked)}
        />
      );
    case "id":
      return <TextInput label={label} text={text} onText={set} />;
    case "vector":
    case "target": {
      const vectorIn = (typed: string): ParameterValue | undefined => {
        if (type === "target" && typed === "") return null;
        const numbers = parseNumbers(typed);
        return numbers?.length === 3 ? (numbers as Vector) : undefined;
      };
      return <TextInput label={label} placeholder="x, y, z" text={text} onText={(typed) => set(vectorIn(typed))} />;
    }
    case "int":
    case "float": {
      const { least, most } = rangeOf(parameter, type === "int" ? 10 : 1);
      const step = type === "int" ? 1 : 10 ** Math.floor(Math.log10((most - least) / 50));
      return (
        <>
          <input
            type="range"
            aria-label={`Slide ${name}`}
            min={least}
            max={most}
            step={step || "any"}
            value={Number(text)}
            onChange={(event) => set(Number(event.target.value))}
          />
          <TextInput className="number" label={label} text={text} onText={(typed) => set(parseNumber(typed))} />
        </>
      );
    }
  }
}

// Shows one parameter. If `isDriven`, a parent graph sets the parameter, so its type is shown in place of an input
// widget.
function Row({ location, parameter, isDriven }: { location: JsonLocation; parameter: Value; isDriven: boolean }) {
  const isSelected = useView(({ selection }) => sameLocation(selection, location));
  const [name, problems] = [lastKey(location), useProblems(location)];
  return (
    <div className={classes("item parameter", isSelected && "selected", severityOf(problems))}>
      <NameInput
        label={`Name of ${name}`}
        title={textAt(parameter, "type")}
        text={name}
        onFocus={() => select(location)}
        onName={(to) => rename(location, to)}
      />
      {isDriven ? <small>{textAt(parameter, "type")}</small> : <Control name={name} parameter={parameter} />}
    </div>
  );
}

// Lists a file's parameters. A child graph's parameters are set by its parent, so they have no controls.
export function Parameters({ file, isChild }: { file: string; isChild?: boolean }) {
  const location = childOf(rootOf(file), "parameters");
  const parameters = dictAt(useValue(location));
  const types = shapeAt(graphShape, "parameters", "", "type");
  const add = (type: string): void => {
    const added = childOf(location, unusedName(type, [...parameters.keys(), ...keysAt(fileValue(file), "values")]));
    change(added, dict({ type }));
    select(added);
  };
  const items = () =>
    (types.kind === "keyword" ? types.keywords : []).map((type) => ({ label: type, run: () => add(type) }));
  return (
    <Panel
      title={isChild ? "The child's parameters" : "Parameters"}
      action={
        <MenuButton className="bare" label="Add a parameter" items={items}>
          <Icon name="add" />
        </MenuButton>
      }
    >
      {[...parameters].map(([name, parameter], i) => (
        <Row key={i} location={childOf(location, name)} parameter={parameter} isDriven={!!isChild} />
      ))}
      {parameters.size === 0 && <p className="hint">These are what game code sets.</p>}
    </Panel>
  );
}

// Lists the watched character's parameters as the server reports them, whatever the graph's file says.
export function LiveParameters() {
  const rows = useLogic((logic) =>
    JSON.stringify(Object.entries(logic?.parameters ?? {}).map(([name, value]) => [name, parameterText(value)])),
  );
  return (
    <Panel title="Parameters">
      {(JSON.parse(rows) as [string, string][]).map(([name, text]) => (
        <div key={name} className="item">
          <span className="grow">{name}</span>
          <output aria-label={`Value of ${name}`}>{text}</output>
        </div>
      ))}
    </Panel>
  );
}
