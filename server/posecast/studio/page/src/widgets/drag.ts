import type { PointerEvent as ReactPointerEvent } from "react";
import { endGesture } from "../project/documents";
import { attempt } from "../view";

const deadZone = 3;

// Calls `move` until the button is let go. A click that only trembles is not a drag.
export function drag(start: ReactPointerEvent, move: (event: PointerEvent) => void, end?: () => void): void {
  if (start.button !== 0) return;
  start.stopPropagation();
  const listening = new AbortController();
  let hasMoved = false;
  const onMove = (event: PointerEvent): void => {
    hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > deadZone;
    if (hasMoved) attempt(() => move(event));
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
