import { useEffect } from "react";
import { attempt } from "../view";

function nameOf({ ctrlKey, metaKey, shiftKey, key }: KeyboardEvent): string {
  return (
    (ctrlKey || metaKey ? "Ctrl+" : "") + (shiftKey ? "Shift+" : "") + (key.length === 1 ? key.toLowerCase() : key)
  );
}

// These mean the same in a text field.
const everywhere = ["Ctrl+s"];

// By names such as "Ctrl+z". Keys that are typed into a field are left to it.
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
      attempt(run);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
