// A character of a running server.
import { create } from "zustand";
import { call, messageOf, type CharacterOutline, type WorldOutline } from "../api";
import { openFile } from "../graph/trail";
import { show, useShown } from "../preview/shown";
import { about } from "../project/about";
import { fileValue } from "../project/documents";
import { graphSuffix } from "../project/paths";
import { useView } from "../view";

const apart = {
  worlds: undefined as WorldOutline[] | undefined, // Once it is connected.
  world: "",
  characters: [] as CharacterOutline[],
  character: "",
  graph: "",
  error: "",
};

export const useLive = create(() => ({ ...apart, address: about.server }));

// A server that has many clients is not asked for every picture.
const leastInterval = 33;
let lastLook = 0;
let isLooking = false;

const reporting = (work: Promise<unknown>): Promise<unknown> =>
  work.catch((error: unknown) => useLive.setState({ error: messageOf(error), character: "" }));

export function pickWorld(world: string): Promise<unknown> {
  useLive.setState({
    world,
    error: "",
    ...(world === useLive.getState().world ? {} : { characters: [], character: "" }),
  });
  return reporting(call("live/characters", { world }).then(({ characters }) => useLive.setState({ characters })));
}

export function connect(address: string, token: string): Promise<unknown> {
  useLive.setState(apart);
  return reporting(
    call("live/connect", { address, token }).then(({ worlds }) => {
      useLive.setState({ worlds });
      return worlds[0] && pickWorld(worlds[0].name);
    }),
  );
}

export function disconnect(): Promise<unknown> {
  useLive.setState(apart);
  return reporting(call("live/disconnect", {}));
}

export function watch(character: string): Promise<unknown> {
  const watching = call("live/watch", { world: useLive.getState().world, character });
  return reporting(watching.then(() => useLive.setState({ character, graph: "", error: "" })));
}

async function look(): Promise<void> {
  const frame = await call("live/frame", {});
  if (useView.getState().tab !== "live" || useLive.getState().character === "") return;
  const graph = frame.logic?.graph ?? "";
  const file = graph + graphSuffix;
  if (graph !== useLive.getState().graph) useLive.setState({ graph });
  if (file !== useView.getState().file && fileValue(file) !== undefined) openFile(file);
  await show(frame, () => call("live/model", {}));
}

// Nothing waits for this, since a server that hangs takes seconds to give up on.
export function lookAtServer(): void {
  if (useLive.getState().character === "") {
    if (useShown.getState().frame) useShown.setState({ frame: undefined, model: undefined, rig: "" });
  } else if (!isLooking && performance.now() - lastLook >= leastInterval) {
    [isLooking, lastLook] = [true, performance.now()];
    void reporting(look()).finally(() => (isLooking = false));
  }
}
