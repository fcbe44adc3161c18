// The entry point "posecast/prediction": a player that also predicts its own characters, in a larger download.
import start from "../wasm/predicting.js";
import * as abi from "./abi.js";
import { checkWhole, optionalSeconds, withArguments } from "./arguments.js";
import { PosecastError } from "./error.js";
import type { Library } from "./library.js";
import { loadLibrary } from "./load.js";
import type { PlayerOptions } from "./options.js";
import { Player } from "./player.js";
import {
  type RelayOptions,
  relayTransport,
  type Transport,
  type WebSocketOptions,
  WebSocketTransport,
} from "./transport.js";

export * from "./api.js";

export interface PredictionOptions extends PlayerOptions {
  /** How long a correction takes to fade from view. Default: 0.2. */
  smoothingSeconds?: number;
  /** How much longer an input takes to reach the world than the stream's own messages do. Default: 0. */
  extraLatencySeconds?: number;
}

/**
 * A `Command` of command.proto as JSON, such as `{ set: { name: "forward", value: { floatValue: 1 } } }`. A game server
 * in JavaScript can give the same object to gRPC. The short forms of docs/languages.md work here too.
 */
export type Command = Readonly<Record<string, unknown>>;

/** How the prediction of one character is going. */
export interface PredictionStatus {
  /** Whether the character is being shown ahead. */
  isActive: boolean;
  /** The last whole tick that has been shown. */
  tick: number;
  /** The hash of the predicted state at that tick. */
  hash: bigint;
  /** How many frames have disagreed with the prediction. */
  corrections: number;
  /** How far the character is shown ahead of the newest frame. */
  leadSeconds: number;
  /** Why the character cannot be predicted. It is NOT_FOUND until the game server makes this subscriber its owner. */
  error?: PosecastError;
}

/** A player that runs the characters which it owns ahead of the server. docs/prediction.md explains both sides. */
class PredictingPlayer extends Player {
  /** @internal */
  constructor(library: Library, world: string, transport: Transport, options: PredictionOptions) {
    super(library, world, transport, options);
    try {
      withArguments(library, (memory) => {
        const at = memory.struct(abi.PredictionOptions);
        for (const [name, offset] of [
          ["smoothingSeconds", abi.PredictionOptions.smoothing_seconds],
          ["extraLatencySeconds", abi.PredictionOptions.extra_latency_seconds],
        ] as const) {
          memory.setDouble(at + offset, optionalSeconds(name, options[name]));
        }
        library.check(library.c._posecast_player_predict(this.handle, at));
      });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /**
   * Runs an input's commands on the character of this id at once, and returns the tick that they are for. The game
   * server must send the same commands for that tick, with `{ input: tick }`. If this throws, no command has run.
   */
  predict(character: number, commands: readonly Command[]): number {
    const { library } = this;
    this.checkOpen();
    checkWhole("character", character);
    if (!Array.isArray(commands)) throw new PosecastError("INVALID_ARGUMENT", "'commands' must be a list");
    withArguments(library, (memory) => {
      const first = memory.allocate(commands.length * abi.Command.sizeof);
      commands.forEach((command: Command, index) => {
        const at = first + index * abi.Command.sizeof;
        memory.setInt(at + abi.Command.size, abi.Command.sizeof);
        memory.setInt(at + abi.Command.kind, abi.JSON);
        memory.setCounter(at + abi.Command.character, character);
        memory.setInt(at + abi.Command.text, memory.text(JSON.stringify(command)));
      });
      library.check(library.c._posecast_player_predict_input(this.handle, first, commands.length, library.result));
    });
    return library.counter(library.result);
  }

  /** Says how the prediction of the character of this id is going. Look here first if it does not respond at once. */
  predictionStatus(character: number): PredictionStatus {
    const { library } = this;
    this.checkOpen();
    const id = BigInt(checkWhole("character", character));
    const code = library.c._posecast_player_predict_status(this.handle, id, library.result);
    if (code !== abi.OK) {
      return { isActive: false, tick: 0, hash: 0n, corrections: 0, leadSeconds: 0, error: library.errorOf(code) };
    }
    const at = library.int(library.result);
    return {
      isActive: library.int(at + abi.PredictionStatus.is_active) !== 0,
      tick: library.counter(at + abi.PredictionStatus.tick),
      hash: library.bigint(at + abi.PredictionStatus.hash),
      corrections: library.counter(at + abi.PredictionStatus.corrections),
      leadSeconds: library.double(at + abi.PredictionStatus.lead_seconds),
    };
  }
}
export type { PredictingPlayer };

// Bundlers know this form of URL, and copy its file.
const load = (options: PlayerOptions) =>
  loadLibrary(start, "predicting.wasm", new URL("../wasm/predicting.wasm", import.meta.url), options.wasmUrl);

/**
 * Subscribes to a world at a server's WebSocket address, such as "ws://localhost:7422", and waits for the first frame.
 * From then on, the player resumes by itself whenever its connection breaks.
 */
export async function connect(
  address: string | URL,
  world: string,
  options: PredictionOptions & WebSocketOptions = {},
): Promise<PredictingPlayer> {
  const transport = new WebSocketTransport(address, world, options);
  return new PredictingPlayer(await load(options), world, transport, options).waitUntilConnected(options.signal);
}

/** Makes a player that has no socket. Your netcode carries what it gives to `send`, and passes messages to `receive`. */
export async function createPlayer(
  world: string,
  options: PredictionOptions & RelayOptions,
): Promise<PredictingPlayer> {
  const transport = relayTransport(options);
  return new PredictingPlayer(await load(options), world, transport, options);
}
