// Tracks a pointer drag, so that all its edits make one undo step.
import type { PointerEvent as ReactPointerEvent } from "react";
import { endGesture } from "../project/documents";
import { tryEdit } from "../project/view";

const deadZone = 3; // The pixels that the pointer must move before a press counts as a drag.

// Starts a drag from the pointer-down event `start`, if that is a press of the main button. Calls `move` for each move
// of the pointer, and `end` when the button is released.
export function drag(start: ReactPointerEvent, move: (event: PointerEvent) => void, end?: () => void): void {
  if (start.button !== 0) return;
  start.stopPropagation();
  const listening = new AbortController();
  let hasMoved = false;
  const onMove = (event: PointerEvent): void => {
    hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > deadZone;
    if (hasMoved) tryEdit(() => move(event));
  };
  const onEnd = (): void => {
    listening.abort();
    endGesture();
    end?.();
  };
  addEventListener("pointermove", onMove, listening);
  addEventListener("pointerup", onEnd, listening);
  addEventListener("pointercancel", onEnd, listening);
}
