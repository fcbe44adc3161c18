// Builds a form for any value from its *shape*, which is its type in the schema. A *record* is an object with fixed
// fields, as a proto message has.
import { createContext, useContext, useState, type ReactNode } from "react";
import { rename } from "../graph/names";
import { isNode, labelOfElement, newElement, labelOfKey } from "../graph/tree";
import type { RecordShape, Shape } from "../json/shape";
import { at, dict, entriesOf, keysAt, listAt, moved, samePath, unusedName, type Value } from "../json/value";
import { useProblems } from "../project/checks";
import {
  parentOf,
  append,
  change,
  childOf,
  lastKey,
  renameKey,
  shapeOf,
  useValue,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { Button, Icon } from "../widgets/buttons";
import { Choice, NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Messages, severityOf } from "../widgets/parts";
import { choicesAt, choicesFor } from "./choices";
import { defaultAt } from "./defaults";
import { ExpressionInput } from "./ExpressionInput";
import { AnyField, BoolField, NumberField, NumbersField, TextField, TextsField, type LeafProps } from "./leaves";

// A component that edits the value at a location.
export type Editor = (props: LeafProps) => ReactNode;

// Provides the custom editors, which replace the generic ones. A key is "Record" for all records of a type, or
// "Record.field" for one field. A null editor hides its field.
export const CustomEditors = createContext<ReadonlyMap<string, Editor | null>>(new Map());

// Returns whether a value of this shape is edited in a single row.
const isLeaf = (shape: Shape): boolean =>
  shape.kind === "list" ? shape.of.kind !== "record" : shape.kind !== "map" && shape.kind !== "record";

// The value that a new entry of a map starts with, by its kind of shape.
const emptyValues: Partial<Record<Shape["kind"], Value>> = {
  expression: 0,
  number: 1,
  bool: false,
  text: "",
  any: "",
  list: [],
};

// The buttons that move an element up or down its list.
export function OrderButtons({ location }: { location: JsonLocation }) {
  const [list, index] = [listAt(valueAt(parentOf(location))), Number(lastKey(location))];
  const move = (by: number): void => change(parentOf(location), moved(list, index, index + by));
  return (
    <>
      <Button icon="up" label="Earlier" isDisabled={index === 0} run={() => move(-1)} />
      <Button icon="down" label="Later" isDisabled={index === list.length - 1} run={() => move(1)} />
    </>
  );
}

// Removes an element of a list or an entry of a map. If it was the last one, the empty field is removed too, unless
// that field is at the top level of the file.
export function removeMember(location: JsonLocation): void {
  const isLast = entriesOf(valueAt(parentOf(location))).length === 1;
  const isInField = shapeOf(parentOf(location)).kind !== "record" && shapeOf(parentOf(location, 2)).kind === "record";
  change(isLast && isInField && location.path.length > 2 ? parentOf(location) : location, undefined);
}

// Edits each element of a list of records.
function Elements({ location }: { location: JsonLocation }) {
  return listAt(useValue(location)).map((element, i) => (
    <div key={i} className="block">
      <header>
        <b className="grow">{labelOfElement(element, i)}</b>
        <OrderButtons location={childOf(location, i)} />
        <Button icon="remove" label="Remove" run={() => removeMember(childOf(location, i))} />
      </header>
      <ValueEditor location={childOf(location, i)} label={String(i + 1)} />
    </div>
  ));
}

// Edits the name and the value of one entry of a map.
function Entry({ location }: { location: JsonLocation }) {
  const [name, shape, problems] = [lastKey(location), shapeOf(location), useProblems(location)];
  const key = <NameInput label={`Name of ${name}`} text={name} onName={(to) => rename(location, to)} />;
  const remove = <Button icon="remove" label={`Remove ${name}`} run={() => removeMember(location)} />;
  const editor = <ValueEditor location={location} label={name} isNeeded />;
  if (!isLeaf(shape))
    return (
      <div className="block">
        <header>
          {key}
          {remove}
        </header>
        {editor}
      </div>
    );
  return (
    <>
      <div className={classes("entry", severityOf(problems))}>
        {key}
        {editor}
        {remove}
      </div>
      <Messages problems={problems} />
    </>
  );
}

// Edits each entry of a map.
export function Entries({ location }: { location: JsonLocation }) {
  return keysAt(useValue(location)).map((name, i) => <Entry key={i} location={childOf(location, name)} />);
}

// A button that adds an element to a list or an entry to a map. For an optional record, it adds or removes the record.
export function AddButton({ location, label }: { location: JsonLocation; label: string }) {
  const [shape, value] = [shapeOf(location), useValue(location)];
  if (shape.kind === "list")
    return <Button icon="add" label={label} run={() => append(location, newElement(listAt(value), shape.of))} />;
  if (shape.kind !== "map")
    return (
      <Button
        icon={value ? "remove" : "add"}
        label={value ? "Remove" : label}
        run={() => change(location, value ? undefined : dict())}
      />
    );
  const add = (name: string): void => change(childOf(location, name), emptyValues[shape.of.kind] ?? dict());
  const choices = choicesFor(shape.names, location)?.filter((name) => at(value, name) === undefined);
  if (choices)
    return (
      <MenuButton
        className="bare"
        label={label}
        items={() => choices.map((name) => ({ label: name, run: () => add(name) }))}
      >
        <Icon name="add" />
      </MenuButton>
    );
  return (
    <Button
      icon="add"
      label={label}
      run={() => add(unusedName(lastKey(location).replace(/(?<=x)es$|s$/, ""), keysAt(value)))}
    />
  );
}

// Edits any value, with the editor that suits its shape.
export function ValueEditor(props: LeafProps): ReactNode {
  const { location, label, isNeeded } = props;
  const shape = shapeOf(location);
  const Custom = useContext(CustomEditors).get(shape.kind === "record" ? shape.name : "");
  const isThere = useValue(location) !== undefined;
  if (Custom) return <Custom {...props} />;
  switch (shape.kind) {
    case "expression":
      return (
        <ExpressionInput location={location} label={label} placeholder={defaultAt(location)} isNeeded={isNeeded} />
      );
    case "number":
      return <NumberField {...props} />;
    case "bool":
      return <BoolField {...props} />;
    case "any":
      return <AnyField {...props} />;
    case "keyword":
    case "text":
      return <TextField {...props} choices={choicesAt(location)} />;
    case "list":
      if (shape.of.kind === "number") return <NumbersField {...props} />;
      return isLeaf(shape) ? <TextsField {...props} /> : <Elements location={location} />;
    case "map":
      return <Entries location={location} />;
    case "record":
      return isThere && <Form location={location} />;
  }
}

// Edits one field of a record, with its label and its problems. `title` replaces the label.
function Field({ location, owner, title }: { location: JsonLocation; owner: RecordShape; title?: ReactNode }) {
  const key = lastKey(location);
  const [shape, label, description] = [shapeOf(location), labelOfKey(key), owner.fields.get(key)?.description];
  const [problems, isSet] = [useProblems(location), useValue(location) !== undefined];
  const Custom = useContext(CustomEditors).get(`${owner.name}.${key}`);
  if (Custom === null) return null;
  const editor = Custom ? (
    <Custom location={location} label={label} />
  ) : (
    <ValueEditor location={location} label={label} />
  );
  const name = title ?? (
    <span className={classes("label", isSet && "set")} title={description}>
      {label}
    </span>
  );
  if (isLeaf(shape)) {
    return (
      <>
        <div className={classes("field", severityOf(problems))}>
          {name}
          {editor}
        </div>
        <Messages problems={problems} />
      </>
    );
  }
  if (isNode(shape))
    return (
      <div className="field wide">
        {name}
        {editor}
      </div>
    );
  return (
    <div className="group" role="group" aria-label={label}>
      <div className="field">
        {name}
        <span>
          {(!Custom || shape.kind === "map") && (
            <AddButton location={location} label={`Add to ${label.toLowerCase()}`} />
          )}
        </span>
      </div>
      {shape.kind === "record" && isSet ? <div className="block">{editor}</div> : editor}
    </div>
  );
}

// Edits a proto oneof, whose mutually exclusive fields are `keys`. It is one row, whose label is a drop-down list that
// chooses the field.
function OneOf({ location, owner, keys }: { location: JsonLocation; owner: RecordShape; keys: string[] }) {
  const value = useValue(location);
  const [wanted, setWanted] = useState<string>();
  const given = keys.find((key) => at(value, key) !== undefined);
  const key = given ?? wanted ?? keys[0] ?? "";
  const choose = (words: string): void => {
    const other = keys.find((each) => labelOfKey(each) === words) ?? key;
    const carries = shapeOf(childOf(location, other)).kind === shapeOf(childOf(location, key)).kind;
    setWanted(other);
    if (given && carries) renameKey(location, key, other);
    else change(childOf(location, key), undefined);
  };
  const title = (
    <Choice
      className={classes("label", given && "set")}
      label={keys.map(labelOfKey).join(" or ")}
      chosen={labelOfKey(key)}
      choices={keys.map(labelOfKey)}
      onChoice={choose}
    />
  );
  return <Field key={key} location={childOf(location, key)} owner={owner} title={title} />;
}

interface FormProps {
  location: JsonLocation;
  shows?: (key: string, shape: Shape) => boolean; // Chooses the fields to show. By default all are shown.
  isPart?: boolean; // True if another form shows the rest of the record, with its unknown keys and its own problems.
}

// Edits a record, which need not be in the file yet. The fields that take one row come first.
export function Form({ location, shows = () => true, isPart }: FormProps) {
  const [owner, value, problems] = [shapeOf(location), useValue(location), useProblems(location)];
  if (owner.kind !== "record") return null;
  const fields = [...owner.fields].filter(([key, { shape }]) => shows(key, shape));
  const unknownKeys = keysAt(value).filter((key) => !owner.fields.has(key) && !["$schema", "version"].includes(key));
  const row = ([key]: (typeof fields)[number]): ReactNode => {
    const keys = [...owner.oneofs.values()].find((each) => each.includes(key));
    if (!keys) return <Field key={key} location={childOf(location, key)} owner={owner} />;
    return keys[0] === key && <OneOf key={key} location={location} owner={owner} keys={keys} />;
  };
  const isShort = ([, { shape }]: (typeof fields)[number]): boolean => isLeaf(shape) || isNode(shape);
  return (
    <div className="form">
      {fields.filter(isShort).map(row)}
      {fields.filter((field) => !isShort(field)).map(row)}
      {!isPart && unknownKeys.map((key) => <Entry key={key} location={childOf(location, key)} />)}
      {!isPart && <Messages problems={problems.filter(({ path }) => samePath(path, location.path))} />}
    </div>
  );
}
