// The character that the page shows now: the preview's, a clip's or a server's.
import { create } from "zustand";
import type { Frame, Logic, Model } from "../api";

export const useShown = create<{ frame?: Frame; model?: Model; rig: string }>(() => ({ rig: "" }));

// It draws again only when what `pick` gives is another value, so that should be a number or a text.
export const useLogic = <T>(pick: (logic: Logic | undefined) => T): T => useShown(({ frame }) => pick(frame?.logic));

export async function show(frame: Frame, fetchModel: () => Promise<Model>): Promise<void> {
  if (frame.rig === useShown.getState().rig) return useShown.setState({ frame });
  useShown.setState({ frame, rig: frame.rig, model: frame.rig === "" ? undefined : await fetchModel() });
}
