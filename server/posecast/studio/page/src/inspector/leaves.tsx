// The editors of values that have no parts to speak of.
import { useState } from "react";
import { briefly } from "../graph/tree";
import { numberIn, read } from "../json/read";
import { anything } from "../json/shape";
import { parse } from "../json/syntax";
import { textAt, textsAt, type Value } from "../json/value";
import { write } from "../json/write";
import { adjust, append, change, inside, useValue, type Place } from "../project/documents";
import { Button } from "../widgets/buttons";
import { Choice, NameInput, TextInput } from "../widgets/inputs";
import { choicesAt } from "./choices";
import { defaultAt, isOnByDefault } from "./defaults";

export interface LeafProps {
  place: Place;
  label: string;
  description?: string;
  isNeeded?: boolean; // It is an entry of a map, and so stays when it is emptied.
}

// `meaning` gives null for a text that is not yet anything.
function Typed({
  place,
  label,
  description,
  isNeeded,
  text,
  meaning,
}: LeafProps & { text: string; meaning: (text: string) => Value }) {
  const onText = (typed: string): void => {
    const value = typed.trim() === "" ? undefined : meaning(typed);
    if (value !== null && !(isNeeded && value === undefined)) adjust(place, value);
  };
  return <TextInput label={label} placeholder={defaultAt(place, description)} text={text} onText={onText} />;
}

export function NumberField(props: LeafProps) {
  return <Typed {...props} text={textAt(useValue(props.place))} meaning={(text) => numberIn(text) ?? null} />;
}

export function numbersIn(text: string): number[] | null {
  const numbers = text
    .split(/[\s,[\]]+/)
    .filter(Boolean)
    .map(numberIn);
  return numbers.every((each) => each !== undefined) ? numbers : null;
}

export function NumbersField(props: LeafProps) {
  return <Typed {...props} text={briefly(useValue(props.place))} meaning={numbersIn} />;
}

// What is not JSON is taken for text, so that a word needs no quotes.
function jsonIn(text: string): Value {
  try {
    return read(parse(text), anything);
  } catch {
    return /^\s*["[{]/.test(text) ? null : text;
  }
}

// The other way.
function lineOf(value: Value): string {
  if (typeof value === "string" && jsonIn(value) === value) return value;
  return write(value, anything, parse("null")).replace(/\s*\n\s*/g, " ");
}

export function AnyField(props: LeafProps) {
  const value = useValue(props.place);
  return <Typed {...props} text={value === undefined ? "" : lineOf(value)} meaning={jsonIn} />;
}

export function TextField({ choices, ...props }: LeafProps & { choices?: string[] }) {
  const text = textAt(useValue(props.place));
  const usual = defaultAt(props.place, props.description);
  if (!choices) return <Typed {...props} text={text} meaning={(typed) => typed} />;
  return (
    <Choice
      label={props.label}
      chosen={text}
      choices={choices}
      none={usual ? `${usual} (default)` : ""}
      className={text === "" ? "unset" : undefined}
      onChoice={(choice) => change(props.place, choice || undefined)}
    />
  );
}

export function BoolField({ place, label, description, isNeeded }: LeafProps) {
  const usual = isOnByDefault(place, description);
  const written = useValue(place);
  const isOn = (written ?? usual) === true;
  // One that the user wrote stays, with its comments, even when it only says what the default does.
  const [stays] = useState(isNeeded || written !== undefined);
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={isOn}
      onChange={() => change(place, !isOn === usual && !stays ? undefined : !isOn)}
    />
  );
}

export function TextsField({ place, label }: LeafProps) {
  const texts = textsAt(useValue(place));
  const choices = choicesAt(inside(place, texts.length))?.filter((choice) => !texts.includes(choice));
  const add = (text: string): void => void (text && append(place, text));
  const remove = (index: number): void => change(texts.length > 1 ? inside(place, index) : place, undefined);
  return (
    <div className="chips">
      {texts.map((text, i) => (
        <span key={i} className="chip">
          {text}
          <Button icon="remove" label={`Remove ${text}`} run={() => remove(i)} />
        </span>
      ))}
      {choices ? (
        <Choice label={label} chosen="" none="add…" choices={choices} onChoice={add} />
      ) : (
        <NameInput className="" label={label} placeholder="add…" text="" takesMany onName={add} />
      )}
    </div>
  );
}
