// The preview's left and bottom edges, which the user drags to resize it.
import type { CSSProperties, PointerEvent } from "react";
import { create } from "zustand";
import { useView, type Tab } from "../project/view";
import { drag } from "../widgets/drag";

type Side = "width" | "height";

// Holds the preview's size on each tab, in pixels. styles/frame.css has the defaults and the limits, and decides which
// sides apply to a tab.
const useSizes = create<Partial<Record<Tab, Partial<Record<Side, number>>>>>(() => ({}));

// Returns the CSS variables that give the preview the size that it has on the current tab.
export function usePreviewSize(): CSSProperties {
  const tab = useView((view) => view.tab);
  const sides = Object.entries(useSizes((sizes) => sizes[tab]) ?? {});
  return Object.fromEntries(sides.map(([side, pixels]) => [`--preview-${side}`, `${pixels}px`]));
}

// A draggable edge that resizes one dimension of the preview. A double-click restores the default size.
function Splitter({ side }: { side: Side }) {
  const tab = useView((view) => view.tab);
  const grab = (start: PointerEvent): void => {
    const box = document.querySelector(".preview")?.getBoundingClientRect();
    if (!box) return;
    start.preventDefault(); // Otherwise the drag would select text.
    drag(start, ({ clientX, clientY }) => {
      const pixels = side === "width" ? box.right - clientX : clientY - box.top;
      useSizes.setState((sizes) => ({ [tab]: { ...sizes[tab], [side]: pixels } }));
    });
  };
  return (
    <div
      className={`splitter ${side}`}
      role="separator"
      aria-label={`Preview's ${side}`}
      title="Drag to size the preview. Double-click to put it back."
      onPointerDown={grab}
      onDoubleClick={() => useSizes.setState({ [tab]: {} })}
    />
  );
}

export function Splitters() {
  return (
    <>
      <Splitter side="width" />
      <Splitter side="height" />
    </>
  );
}
