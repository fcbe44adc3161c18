// Connects to a running server through the studio's program, and fetches the frames of one of its characters.
import { create } from "zustand";
import { call, messageOf, type CharacterOutline, type WorldOutline } from "../api";
import { openFile } from "../graph/navigation";
import { show, useShown } from "../preview/shown";
import { about } from "../project/about";
import { fileValue } from "../project/documents";
import { graphSuffix } from "../project/paths";
import { useView } from "../project/view";

// The state while there is no connection.
const disconnected = {
  worlds: undefined as WorldOutline[] | undefined, // Undefined until the connection is made.
  world: "",
  characters: [] as CharacterOutline[],
  character: "", // The id of the watched character, or empty.
  graph: "", // The name of the graph that the watched character plays.
  error: "",
};

// The store of the Live tab: the server's address, and the world and character that are being watched.
export const useLive = create(() => ({ ...disconnected, address: about.server }));

// The least time between two requests, in milliseconds. A server may have many clients, so it is not asked on every
// animation frame.
const minInterval = 33;
let lastRequestTime = 0;
let isFetching = false;

// Shows a failure of `work` in the Live panel, and stops watching the character.
const reportFailure = (work: Promise<unknown>): Promise<unknown> =>
  work.catch((error: unknown) => useLive.setState({ error: messageOf(error), character: "" }));

// Chooses a world, and lists its characters.
export function pickWorld(world: string): Promise<unknown> {
  useLive.setState({
    world,
    error: "",
    ...(world === useLive.getState().world ? {} : { characters: [], character: "" }),
  });
  return reportFailure(call("live/characters", { world }).then(({ characters }) => useLive.setState({ characters })));
}

// Connects to a server, and chooses its first world.
export function connect(address: string, token: string): Promise<unknown> {
  useLive.setState(disconnected);
  return reportFailure(
    call("live/connect", { address, token }).then(({ worlds }) => {
      useLive.setState({ worlds });
      return worlds[0] && pickWorld(worlds[0].name);
    }),
  );
}

export function disconnect(): Promise<unknown> {
  useLive.setState(disconnected);
  return reportFailure(call("live/disconnect", {}));
}

// Starts watching the character whose id is `character`.
export function watch(character: string): Promise<unknown> {
  const watching = call("live/watch", { world: useLive.getState().world, character });
  return reportFailure(watching.then(() => useLive.setState({ character, graph: "", error: "" })));
}

// Fetches and shows the watched character's newest frame, and opens its graph if the folder has that file.
async function fetchFrame(): Promise<void> {
  const frame = await call("live/frame", {});
  if (useView.getState().tab !== "live" || useLive.getState().character === "") return;
  const graph = frame.logic?.graph ?? "";
  const file = graph + graphSuffix;
  if (graph !== useLive.getState().graph) useLive.setState({ graph });
  if (file !== useView.getState().file && fileValue(file) !== undefined) openFile(file);
  await show(frame, () => call("live/model", {}));
}

// Starts fetching a frame, unless a request is under way or was made too recently. It does not wait for the reply,
// since a server that hangs takes seconds to time out.
export function pollServer(): void {
  if (useLive.getState().character === "") {
    if (useShown.getState().frame) useShown.setState({ frame: undefined, model: undefined, rig: "" });
  } else if (!isFetching && performance.now() - lastRequestTime >= minInterval) {
    [isFetching, lastRequestTime] = [true, performance.now()];
    void reportFailure(fetchFrame()).finally(() => (isFetching = false));
  }
}
