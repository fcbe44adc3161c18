import { useState, type InputHTMLAttributes } from "react";
import { endGesture } from "../project/documents";
import { attempt } from "../view";

type Plain = Omit<InputHTMLAttributes<HTMLInputElement>, "value" | "onChange">;

interface TextProps extends Plain {
  label: string;
  text: string;
}

// It passes on every key. What was typed stays as typed until the focus leaves, whatever it has become in the file.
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
        attempt(() => onText(event.target.value));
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
  takesMany?: boolean; // It keeps the focus after Enter. Any other hands the keys back, so that Ctrl+Z undoes the name.
  onName: (name: string) => void;
}

// It passes on only the finished text, since a half-typed name may be another thing's.
export function NameInput({ label, text, takesMany, onName, ...plain }: NameProps) {
  const [typed, setTyped] = useState<string>();
  const finish = (): void => {
    setTyped(undefined);
    if (typed !== undefined && typed.trim() !== text) attempt(() => onName(typed.trim()));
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
  chosen: string;
  choices: readonly string[];
  none?: string; // What the empty choice is called, if there is one.
  className?: string;
  onChoice: (choice: string) => void;
}

export function Choice({ label, chosen, choices, none, className, onChoice }: ChoiceProps) {
  const all = chosen === "" || choices.includes(chosen) ? choices : [chosen, ...choices];
  return (
    <select
      aria-label={label}
      className={className}
      value={chosen}
      onChange={(event) => attempt(() => onChoice(event.target.value))}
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
