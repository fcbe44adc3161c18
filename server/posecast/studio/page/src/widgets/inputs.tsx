// The page's text fields and its drop-down list.
import { useState, type InputHTMLAttributes } from "react";
import { endGesture } from "../project/documents";
import { tryEdit } from "../project/view";

// The attributes that a text field passes straight to its <input> element.
type Plain = Omit<InputHTMLAttributes<HTMLInputElement>, "value" | "onChange">;

// The props that TextInput and NameInput share.
interface TextProps extends Plain {
  label: string; // The field's accessible name.
  text: string; // The value to show while the user is not typing.
}

// A text field that calls `onText` on every keystroke. It shows exactly what was typed until it loses the focus, even
// if the file now formats that value differently.
export function TextInput({ label, text, onText, ...plain }: TextProps & { onText: (text: string) => void }) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      {...plain}
      aria-label={label}
      spellCheck={false}
      autoComplete="off"
      value={typed ?? text}
      onChange={(event) => {
        setTyped(event.target.value);
        tryEdit(() => onText(event.target.value));
      }}
      onKeyDown={(event) => (event.key === "Enter" || event.key === "Escape") && event.currentTarget.blur()}
      onBlur={() => {
        setTyped(undefined);
        endGesture();
      }}
    />
  );
}

interface NameProps extends TextProps {
  // Keeps the focus after Enter, for typing another name. Otherwise Enter leaves the field, so that Ctrl+Z undoes the
  // change.
  takesMany?: boolean;
  onName: (name: string) => void;
}

// A text field that calls `onName` only when the typing is finished, since a half-typed name may clash with an existing
// name.
export function NameInput({ label, text, takesMany, onName, ...plain }: NameProps) {
  const [typed, setTyped] = useState<string>();
  const finish = (): void => {
    setTyped(undefined);
    if (typed !== undefined && typed.trim() !== text) tryEdit(() => onName(typed.trim()));
  };
  return (
    <input
      className="name"
      {...plain}
      aria-label={label}
      spellCheck={false}
      autoComplete="off"
      value={typed ?? text}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) => {
        if (event.key === "Enter" && takesMany) finish();
        else if (event.key === "Enter") event.currentTarget.blur();
        if (event.key === "Escape") setTyped(undefined);
      }}
    />
  );
}

interface ChoiceProps {
  label: string;
  chosen: string; // The selected value, or "" for none.
  choices: readonly string[];
  none?: string; // The label of the empty choice, if that choice is allowed.
  className?: string;
  onChoice: (choice: string) => void;
}

// A drop-down list. It also lists the chosen value if that is not among the choices.
export function Choice({ label, chosen, choices, none, className, onChoice }: ChoiceProps) {
  const all = chosen === "" || choices.includes(chosen) ? choices : [chosen, ...choices];
  return (
    <select
      aria-label={label}
      className={className}
      value={chosen}
      onChange={(event) => tryEdit(() => onChoice(event.target.value))}
    >
      {(none !== undefined || chosen === "") && <option value="">{none}</option>}
      {all.map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}
