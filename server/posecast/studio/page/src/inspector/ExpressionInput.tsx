// A text field for an expression, which offers completions as the user types.
import { useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import { parseNumber } from "../json/read";
import { textAt, type Value } from "../json/value";
import { changeInGesture, endGesture, useValue, type JsonLocation } from "../project/documents";
import { tryEdit } from "../project/view";
import { classes } from "../widgets/parts";
import { complete } from "./completions";

const maxCompletions = 8;

// Converts typed text to the value to store: a number or a bool if the text is such a literal, undefined if it is
// empty, and otherwise the trimmed text.
function valueOf(text: string): Value | undefined {
  const bare = text.trim();
  return bare === "" ? undefined : bare === "true" || bare === "false" ? bare === "true" : (parseNumber(bare) ?? bare);
}

// Edits the expression at a location. Emptying the field removes the value from the file, unless `isNeeded`, as it is
// for an entry of a map.
export function ExpressionInput(props: {
  location: JsonLocation;
  label: string;
  placeholder?: string;
  isNeeded?: boolean;
}) {
  const { location, label, placeholder, isNeeded } = props;
  const stored = textAt(useValue(location));
  const input = useRef<HTMLInputElement>(null);
  const [typing, setTyping] = useState<{ text: string; caret: number; offers: boolean }>();
  const [current, setCurrent] = useState(0);
  const before = typing?.text.slice(0, typing.caret) ?? "";
  const { typed, found } = typing?.offers ? complete(location, before) : { typed: 0, found: [] };
  const offered = found.slice(0, maxCompletions);
  useLayoutEffect(() => typing && input.current?.setSelectionRange(typing.caret, typing.caret), [typing]);

  const type = (text: string, caret: number, offers = true): void => {
    setTyping({ text, caret, offers });
    setCurrent(0);
    tryEdit(() => changeInGesture(location, valueOf(text) ?? (isNeeded ? "" : undefined)));
  };
  const accept = (word: string): void => {
    const head = before.slice(0, before.length - typed) + word;
    type(head + (typing?.text.slice(typing.caret) ?? ""), head.length);
  };
  const onKey = (event: KeyboardEvent<HTMLInputElement>): void => {
    const { value, selectionStart } = event.currentTarget;
    const [move, chosen] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], offered[current]];
    const isAsking = event.key === " " && event.ctrlKey;
    if (chosen && move) setCurrent((current + move + offered.length) % offered.length);
    else if (chosen && (event.key === "Enter" || (event.key === "Tab" && typed > 0))) accept(chosen.text);
    else if (isAsking || move || (chosen && event.key === "Escape"))
      setTyping({ text: value, caret: selectionStart ?? 0, offers: event.key !== "Escape" });
    else if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
    else return;
    event.preventDefault();
  };
  return (
    <div className="expression">
      <input
        ref={input}
        role="combobox"
        aria-label={label}
        aria-expanded={offered.length > 0}
        placeholder={placeholder}
        spellCheck={false}
        autoComplete="off"
        value={typing?.text ?? stored}
        onChange={({ target }) => type(target.value, target.selectionStart ?? 0, target.value !== "")}
        onKeyDown={onKey}
        onBlur={() => {
          setTyping(undefined);
          endGesture();
        }}
      />
      {offered.length > 0 && (
        // Preventing the default keeps the focus in the field, which would otherwise close the list before the click.
        <ul role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {offered.map(({ text, detail }, i) => (
            <li
              key={text}
              role="option"
              aria-selected={i === current}
              className={classes(i === current && "current")}
              onClick={() => accept(text)}
            >
              {text.replace(/['(]$/, "")} <small>{detail}</small>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
