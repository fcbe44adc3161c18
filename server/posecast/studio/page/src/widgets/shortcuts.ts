// Binds keyboard shortcuts for as long as a component is mounted.
import { useEffect } from "react";
import { tryEdit } from "../project/view";

// Returns the name of a key press, such as "Ctrl+Shift+z". The Command key counts as Ctrl.
function nameOf({ ctrlKey, metaKey, shiftKey, key }: KeyboardEvent): string {
  return (
    (ctrlKey || metaKey ? "Ctrl+" : "") + (shiftKey ? "Shift+" : "") + (key.length === 1 ? key.toLowerCase() : key)
  );
}

// These shortcuts also work while a text field has the focus.
const everywhere = ["Ctrl+s"];

// Binds keyboard shortcuts while the calling component is mounted. `shortcuts` maps a key press, such as "Ctrl+z", to
// its handler. A key press that the focused field needs goes to that field instead.
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const name = nameOf(event);
      const target = event.target instanceof Element ? event.target : document.body;
      const isTaken =
        target.matches(name.startsWith("Ctrl+") ? "input:not([type=range], [type=checkbox])" : "input, select") ||
        (name === " " && target.matches(":focus-visible:is(button)"));
      const isCopyingText = name === "Ctrl+c" && getSelection()?.isCollapsed === false;
      const run = Object.hasOwn(shortcuts, name) ? shortcuts[name] : undefined;
      if (!run || event.altKey || isCopyingText || (isTaken && !everywhere.includes(name))) return;
      event.preventDefault();
      tryEdit(run);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
