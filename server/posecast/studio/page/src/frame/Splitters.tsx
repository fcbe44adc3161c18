// The preview's left and bottom edges, which are dragged to size it.
import type { CSSProperties, PointerEvent } from "react";
import { create } from "zustand";
import { useView, type Tab } from "../view";
import { drag } from "../widgets/drag";

type Side = "width" | "height";

// In pixels. styles/frame.css has their defaults and limits, and which of them a tab heeds.
const useSizes = create<Partial<Record<Tab, Partial<Record<Side, number>>>>>(() => ({}));

export function usePreviewSize(): CSSProperties {
  const tab = useView((view) => view.tab);
  const sides = Object.entries(useSizes((sizes) => sizes[tab]) ?? {});
  return Object.fromEntries(sides.map(([side, pixels]) => [`--preview-${side}`, `${pixels}px`]));
}

function Splitter({ side }: { side: Side }) {
  const tab = useView((view) => view.tab);
  const grab = (start: PointerEvent): void => {
    const box = document.querySelector(".preview")?.getBoundingClientRect();
    if (!box) return;
    start.preventDefault(); // Or it would select text on its way.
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
