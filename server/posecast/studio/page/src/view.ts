// What the page is showing.
import { create } from "zustand";
import { messageOf } from "./api";
import type { Crumb } from "./graph/trail";
import type { Place } from "./project/documents";

export type Tab = "graph" | "clips" | "masks" | "live";

interface View {
  file: string; // A graph, or a rig.
  tab: Tab;
  trail: Crumb[];
  selection?: Place;
  clip: string;
  mask?: Place;
  variation: string;
  attached: Map<string, string>; // The graph that the preview has in each slot.
  notice?: { text: string; isError: boolean };
}

export const useView = create<View>(() => ({
  file: "",
  tab: "graph",
  trail: [],
  clip: "",
  variation: "",
  attached: new Map(),
}));

export const select = (selection: Place | undefined): void => useView.setState({ selection });
export const tell = (text: string): void => useView.setState({ notice: { text, isError: false } });
export const complain = (error: unknown): void =>
  useView.setState({ notice: { text: messageOf(error), isError: true } });

// For an edit that may be refused.
export function attempt(edit: () => void): void {
  try {
    edit();
  } catch (error) {
    complain(error);
  }
}

// The file that the canvas has, which may be a child of the open one.
export const shownFile = (view = useView.getState()): string => view.trail.at(-1)?.file ?? view.file;
