// The state of the user interface: which file, tab, canvas and selection the page shows. Undo does not affect it.
import { create } from "zustand";
import { messageOf } from "../api";
import type { JsonLocation } from "./documents";

export type Tab = "graph" | "clips" | "masks" | "live";

// One step of the navigation trail from the open graph down to the canvas (the editor's diagram) that is shown. For a
// canvas of nodes, the location is that of the canvas's output pose. For a canvas of states, it is that of the state
// machine's node.
export interface Breadcrumb extends JsonLocation {
  kind: "pose" | "machine";
  label: string;
  // The prefix, such as "child/", that the runtime gives the names inside a child graph or a group.
  scope: string;
}

// What the page is showing.
interface View {
  file: string; // The open file, which is a graph or a rig.
  tab: Tab;
  breadcrumbs: Breadcrumb[]; // The trail of nested canvases. The last is the one that is shown.
  selection?: JsonLocation; // The thing that the inspector shows.
  clip: string; // The clip that the Clips tab shows.
  mask?: JsonLocation; // The mask that the Masks tab shows.
  variation: string; // The variation that the preview plays, or empty for none.
  attached: Map<string, string>; // The graph file that the preview has in each slot, by the slot's name.
  notice?: { text: string; isError: boolean }; // The message or error that is shown to the user, if any.
}

// Holds the page's current View.
export const useView = create<View>(() => ({
  file: "",
  tab: "graph",
  breadcrumbs: [],
  clip: "",
  variation: "",
  attached: new Map(),
}));

// Selects the value that the inspector shows. Undefined clears the selection.
export const select = (selection: JsonLocation | undefined): void => useView.setState({ selection });
export const showNotice = (text: string): void => useView.setState({ notice: { text, isError: false } });
export const showError = (error: unknown): void =>
  useView.setState({ notice: { text: messageOf(error), isError: true } });

// Runs an edit, and shows its error as a notice if it throws one.
export function tryEdit(edit: () => void): void {
  try {
    edit();
  } catch (error) {
    showError(error);
  }
}

// Returns the file that the canvas shows, which may be a child graph of the open file.
export const shownFile = (view = useView.getState()): string => view.breadcrumbs.at(-1)?.file ?? view.file;
