// Holds the frame that the page is showing, which comes from the preview, a clip or a live server.
import { create } from "zustand";
import type { Frame, LogicState, Model } from "../api";

// Holds the current frame, with the model and the id of that frame's rig.
export const useShown = create<{ frame?: Frame; model?: Model; rig: string }>(() => ({ rig: "" }));

// A hook that applies the selector `pick` to the current frame's graph state. The component renders again only when the
// result changes, so the result should be a number or a text, and not a new object.
export const useLogic = <T>(pick: (logic: LogicState | undefined) => T): T =>
  useShown(({ frame }) => pick(frame?.logic));

// Shows a frame. If the frame's rig is a different one, `fetchModel` is called for its model first.
export async function show(frame: Frame, fetchModel: () => Promise<Model>): Promise<void> {
  if (frame.rig === useShown.getState().rig) return useShown.setState({ frame });
  useShown.setState({ frame, rig: frame.rig, model: frame.rig === "" ? undefined : await fetchModel() });
}
