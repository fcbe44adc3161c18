// The editors of values that fit in one row: numbers, texts, bools and short lists.
import { useState } from "react";
import { briefText } from "../graph/tree";
import { parse } from "../json/parse";
import { parseNumber, read } from "../json/read";
import { anything } from "../json/shape";
import { textAt, textsAt, type Value } from "../json/value";
import { write } from "../json/write";
import { changeInGesture, append, change, childOf, useValue, type JsonLocation } from "../project/documents";
import { Button } from "../widgets/buttons";
import { Choice, NameInput, TextInput } from "../widgets/inputs";
import { choicesAt } from "./choices";
import { defaultAt, isOnByDefault } from "./defaults";

// The properties that every editor of a value takes.
export interface LeafProps {
  location: JsonLocation;
  label: string;
  placeholder?: string; // The text to show while the value is left out. Without one, the field's default is shown.
  isNeeded?: boolean; // Keeps the value in the file when its field is emptied, as an entry of a map must be kept.
}

// A text field that writes its value on every keystroke. `meaning` parses the text, and returns null while it is not
// yet valid.
function ParsedField({
  location,
  label,
  placeholder,
  isNeeded,
  text,
  meaning,
}: LeafProps & { text: string; meaning: (text: string) => Value }) {
  const onText = (typed: string): void => {
    const value = typed.trim() === "" ? undefined : meaning(typed);
    if (value !== null && !(isNeeded && value === undefined)) changeInGesture(location, value);
  };
  return <TextInput label={label} placeholder={placeholder ?? defaultAt(location)} text={text} onText={onText} />;
}

export function NumberField(props: LeafProps) {
  return (
    <ParsedField {...props} text={textAt(useValue(props.location))} meaning={(text) => parseNumber(text) ?? null} />
  );
}

// Parses numbers that are separated by spaces or commas, with or without brackets. Returns null if one is not a number.
export function parseNumbers(text: string): number[] | null {
  const numbers = text
    .split(/[\s,[\]]+/)
    .filter(Boolean)
    .map(parseNumber);
  return numbers.every((each) => each !== undefined) ? numbers : null;
}

// Edits a list of numbers, such as a vector.
export function NumbersField(props: LeafProps) {
  return <ParsedField {...props} text={briefText(useValue(props.location))} meaning={parseNumbers} />;
}

// Parses typed JSON. Other text is taken as a string, so that a word needs no quotes, unless it starts like JSON: then
// it is unfinished, and the result is null.
function parseLooseJson(text: string): Value {
  try {
    return read(parse(text), anything);
  } catch {
    return /^\s*["[{]/.test(text) ? null : text;
  }
}

// Formats `value` as one line of text. It is the inverse of `parseLooseJson`.
function looseJsonText(value: Value): string {
  if (typeof value === "string" && parseLooseJson(value) === value) return value;
  return write(value, anything, parse("null")).replace(/\s*\n\s*/g, " ");
}

// Edits a value of any type, as JSON.
export function AnyField(props: LeafProps) {
  const value = useValue(props.location);
  return <ParsedField {...props} text={value === undefined ? "" : looseJsonText(value)} meaning={parseLooseJson} />;
}

// Edits a string, with a drop-down list if there are `choices`.
export function TextField({ choices, ...props }: LeafProps & { choices?: string[] }) {
  const text = textAt(useValue(props.location));
  const fallback = props.placeholder ?? defaultAt(props.location);
  if (!choices) return <ParsedField {...props} text={text} meaning={(typed) => typed} />;
  return (
    <Choice
      label={props.label}
      chosen={text}
      choices={choices}
      none={fallback ? `${fallback} (default)` : ""}
      className={text === "" ? "unset" : undefined}
      onChoice={(choice) => change(props.location, choice || undefined)}
    />
  );
}

// Edits a bool. Setting it back to its default removes it from the file, unless the file already had it.
export function BoolField({ location, label, isNeeded }: LeafProps) {
  const fallback = isOnByDefault(location);
  const written = useValue(location);
  const isOn = (written ?? fallback) === true;
  // A value that the user wrote stays, with its comments, even when it equals the default.
  const [stays] = useState(isNeeded || written !== undefined);
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={isOn}
      onChange={() => change(location, !isOn === fallback && !stays ? undefined : !isOn)}
    />
  );
}

// Edits a list of strings, as a row of chips.
export function TextsField({ location, label }: LeafProps) {
  const texts = textsAt(useValue(location));
  const choices = choicesAt(childOf(location, texts.length))?.filter((choice) => !texts.includes(choice));
  const add = (text: string): void => void (text && append(location, text));
  const remove = (index: number): void => change(texts.length > 1 ? childOf(location, index) : location, undefined);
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
