// The page's icons and its standard button.
import type { ReactNode } from "react";
import { tryEdit } from "../project/view";

// Each icon is SVG path data in a box of 16 by 16.
const icons = {
  add: "M8 3v10M3 8h10",
  remove: "M4 4l8 8M12 4l-8 8",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  next: "M4 4l6 4-6 4zM12.5 4v8",
  previous: "M12 4L6 8l6 4zM3.5 4v8",
  restart: "M3.5 8a4.5 4.5 0 1 0 1.5-3.4M4.5 2v3h3",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
};

export function Icon({ name }: { name: keyof typeof icons }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden>
      <path d={icons[name]} />
    </svg>
  );
}

interface ButtonProps {
  run: () => void; // Called on a click.
  icon?: keyof typeof icons;
  label?: string; // The accessible name of a button that has only an icon.
  hint?: string; // The tooltip, if it differs from the label.
  isOn?: boolean; // Makes the button a toggle, and says whether it is pressed.
  isDisabled?: boolean;
  className?: string;
  children?: ReactNode;
}

// A button that calls `run`, and shows any error that it throws as a notice.
export function Button({ run, icon, label, hint, isOn, isDisabled, className, children }: ButtonProps) {
  return (
    <button
      className={className ?? (children === undefined ? "bare" : undefined)}
      aria-label={label}
      aria-pressed={isOn}
      title={hint ?? label}
      disabled={isDisabled}
      onClick={(event) => {
        event.stopPropagation();
        tryEdit(run);
      }}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
