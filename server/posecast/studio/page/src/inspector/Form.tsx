// A form for any value, made from its schema.
import { createContext, useContext, useState, type ReactNode } from "react";
import { rename } from "../graph/names";
import { isNode, labelOf, newElement, wordsOf } from "../graph/tree";
import type { RecordShape, Shape } from "../json/shape";
import { at, dict, entriesOf, keysAt, listAt, moved, samePath, unusedName, type Value } from "../json/value";
import { useProblems } from "../project/checks";
import {
  above,
  append,
  change,
  inside,
  lastKey,
  renameKey,
  shapeOf,
  useValue,
  valueAt,
  type Place,
} from "../project/documents";
import { Button, Icon } from "../widgets/buttons";
import { Choice, NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Messages, severityOf } from "../widgets/parts";
import { choicesAt, choicesFor } from "./choices";
import { defaultAt } from "./defaults";
import { ExpressionInput } from "./ExpressionInput";
import { AnyField, BoolField, NumberField, NumbersField, TextField, TextsField, type LeafProps } from "./leaves";

export type Editor = (props: LeafProps) => ReactNode;

// Editors that do better than the schema's, by "Record.field" or by "Record". A null one hides its field.
export const Editors = createContext<ReadonlyMap<string, Editor | null>>(new Map());

const isLeaf = (shape: Shape): boolean =>
  shape.kind === "list" ? shape.of.kind !== "record" : shape.kind !== "map" && shape.kind !== "record";

const emptyValues: Partial<Record<Shape["kind"], Value>> = {
  expression: 0,
  number: 1,
  bool: false,
  text: "",
  any: "",
  list: [],
};

export function Order({ place }: { place: Place }) {
  const [list, index] = [listAt(valueAt(above(place))), Number(lastKey(place))];
  const move = (by: number): void => change(above(place), moved(list, index, index + by));
  return (
    <>
      <Button icon="up" label="Earlier" isDisabled={index === 0} run={() => move(-1)} />
      <Button icon="down" label="Later" isDisabled={index === list.length - 1} run={() => move(1)} />
    </>
  );
}

// With its list or map, if that would be left empty.
export function removeMember(place: Place): void {
  const isLast = entriesOf(valueAt(above(place))).length === 1;
  const isInField = shapeOf(above(place)).kind !== "record" && shapeOf(above(place, 2)).kind === "record";
  change(isLast && isInField && place.path.length > 2 ? above(place) : place, undefined);
}

function Elements({ place }: { place: Place }) {
  return listAt(useValue(place)).map((element, i) => (
    <div key={i} className="block">
      <header>
        <b className="grow">{labelOf(element, i)}</b>
        <Order place={inside(place, i)} />
        <Button icon="remove" label="Remove" run={() => removeMember(inside(place, i))} />
      </header>
      <ValueEditor place={inside(place, i)} label={String(i + 1)} />
    </div>
  ));
}

function Entry({ place }: { place: Place }) {
  const [name, shape, problems] = [lastKey(place), shapeOf(place), useProblems(place)];
  const key = <NameInput label={`Name of ${name}`} text={name} onName={(to) => rename(place, to)} />;
  const remove = <Button icon="remove" label={`Remove ${name}`} run={() => removeMember(place)} />;
  const editor = <ValueEditor place={place} label={name} isNeeded />;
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

export function Entries({ place }: { place: Place }) {
  return keysAt(useValue(place)).map((name, i) => <Entry key={i} place={inside(place, name)} />);
}

export function AddButton({ place, label }: { place: Place; label: string }) {
  const [shape, value] = [shapeOf(place), useValue(place)];
  if (shape.kind === "list")
    return <Button icon="add" label={label} run={() => append(place, newElement(listAt(value), shape.of))} />;
  if (shape.kind !== "map")
    return (
      <Button
        icon={value ? "remove" : "add"}
        label={value ? "Remove" : label}
        run={() => change(place, value ? undefined : dict())}
      />
    );
  const add = (name: string): void => change(inside(place, name), emptyValues[shape.of.kind] ?? dict());
  const choices = choicesFor(shape.names, place)?.filter((name) => at(value, name) === undefined);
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
      run={() => add(unusedName(lastKey(place).replace(/(?<=x)es$|s$/, ""), keysAt(value)))}
    />
  );
}

export function ValueEditor(props: LeafProps): ReactNode {
  const { place, label, description, isNeeded } = props;
  const shape = shapeOf(place);
  const Special = useContext(Editors).get(shape.kind === "record" ? shape.name : "");
  const isThere = useValue(place) !== undefined;
  if (Special) return <Special {...props} />;
  switch (shape.kind) {
    case "expression":
      return (
        <ExpressionInput place={place} label={label} placeholder={defaultAt(place, description)} isNeeded={isNeeded} />
      );
    case "number":
      return <NumberField {...props} />;
    case "bool":
      return <BoolField {...props} />;
    case "any":
      return <AnyField {...props} />;
    case "keyword":
    case "text":
      return <TextField {...props} choices={choicesAt(place)} />;
    case "list":
      if (shape.of.kind === "number") return <NumbersField {...props} />;
      return isLeaf(shape) ? <TextsField {...props} /> : <Elements place={place} />;
    case "map":
      return <Entries place={place} />;
    case "record":
      return isThere && <Form place={place} />;
  }
}

// `title` stands in for its label.
function Field({ place, owner, title }: { place: Place; owner: RecordShape; title?: ReactNode }) {
  const key = lastKey(place);
  const [shape, label, description] = [shapeOf(place), wordsOf(key), owner.fields.get(key)?.description];
  const [problems, isSet] = [useProblems(place), useValue(place) !== undefined];
  const Special = useContext(Editors).get(`${owner.name}.${key}`);
  if (Special === null) return null;
  const editor = Special ? (
    <Special place={place} label={label} description={description} />
  ) : (
    <ValueEditor place={place} label={label} description={description} />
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
          {(!Special || shape.kind === "map") && <AddButton place={place} label={`Add to ${label.toLowerCase()}`} />}
        </span>
      </div>
      {shape.kind === "record" && isSet ? <div className="block">{editor}</div> : editor}
    </div>
  );
}

// One row, whose label chooses which of the fields it is.
function OneOf({ place, owner, keys }: { place: Place; owner: RecordShape; keys: string[] }) {
  const value = useValue(place);
  const [wanted, setWanted] = useState<string>();
  const given = keys.find((key) => at(value, key) !== undefined);
  const key = given ?? wanted ?? keys[0] ?? "";
  const choose = (words: string): void => {
    const other = keys.find((each) => wordsOf(each) === words) ?? key;
    const carries = shapeOf(inside(place, other)).kind === shapeOf(inside(place, key)).kind;
    setWanted(other);
    if (given && carries) renameKey(place, key, other);
    else change(inside(place, key), undefined);
  };
  const title = (
    <Choice
      className={classes("label", given && "set")}
      label={keys.map(wordsOf).join(" or ")}
      chosen={wordsOf(key)}
      choices={keys.map(wordsOf)}
      onChoice={choose}
    />
  );
  return <Field key={key} place={inside(place, key)} owner={owner} title={title} />;
}

interface FormProps {
  place: Place;
  shows?: (key: string, shape: Shape) => boolean;
  isPart?: boolean; // Another form has the rest of the record, and says what is wrong with the whole.
}

// Of a record, which need not be in the file yet. Short fields come first.
export function Form({ place, shows = () => true, isPart }: FormProps) {
  const [owner, value, problems] = [shapeOf(place), useValue(place), useProblems(place)];
  if (owner.kind !== "record") return null;
  const fields = [...owner.fields].filter(([key, { shape }]) => shows(key, shape));
  const strays = keysAt(value).filter((key) => !owner.fields.has(key) && !["$schema", "version"].includes(key));
  const row = ([key]: (typeof fields)[number]): ReactNode => {
    const keys = [...owner.oneofs.values()].find((each) => each.includes(key));
    if (!keys) return <Field key={key} place={inside(place, key)} owner={owner} />;
    return keys[0] === key && <OneOf key={key} place={place} owner={owner} keys={keys} />;
  };
  const isShort = ([, { shape }]: (typeof fields)[number]): boolean => isLeaf(shape) || isNode(shape);
  return (
    <div className="form">
      {fields.filter(isShort).map(row)}
      {fields.filter((field) => !isShort(field)).map(row)}
      {!isPart && strays.map((key) => <Entry key={key} place={inside(place, key)} />)}
      {!isPart && <Messages problems={problems.filter(({ path }) => samePath(path, place.path))} />}
    </div>
  );
}
