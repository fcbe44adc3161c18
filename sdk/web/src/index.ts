// The entry point "posecast": all that a client needs to watch a world.
import start from "../wasm/watching.js";
import { loadLibrary } from "./load.js";
import type { PlayerOptions } from "./options.js";
import { Player } from "./player.js";
import { type RelayOptions, relayTransport, type WebSocketOptions, WebSocketTransport } from "./transport.js";

export * from "./api.js";

// Bundlers know this form of URL, and copy its file.
const load = (options: PlayerOptions) =>
  loadLibrary(start, "watching.wasm", new URL("../wasm/watching.wasm", import.meta.url), options.wasmUrl);

/**
 * Subscribes to a world at a server's WebSocket address, such as "ws://localhost:7422", and waits for the first frame.
 * From then on, the player resumes by itself whenever its connection breaks.
 */
export async function connect(
  address: string | URL,
  world: string,
  options: PlayerOptions & WebSocketOptions = {},
): Promise<Player> {
  const transport = new WebSocketTransport(address, world, options);
  return new Player(await load(options), world, transport, options).waitUntilConnected(options.signal);
}

/** Makes a player that has no socket. Your netcode carries what it gives to `send`, and passes messages to `receive`. */
export async function createPlayer(world: string, options: PlayerOptions & RelayOptions): Promise<Player> {
  const transport = relayTransport(options);
  return new Player(await load(options), world, transport, options);
}
