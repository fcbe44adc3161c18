// The options of a player and its interest, and their C forms.
import * as abi from "./abi.js";
import { type Arguments, checkKeys, checkLength, checkWhole, optionalSeconds } from "./arguments.js";
import { PosecastError } from "./error.js";

/** Says which characters the server sends. With neither `characters` nor a `radius`, it sends everyone. */
export interface Interest {
  /** The ids of characters that are seen wherever they are. */
  characters?: readonly number[];
  /** Also shows the characters within this many metres of the centre. */
  radius?: number;
  /** Of those in the radius, shows only the nearest so many. */
  nearest?: number;
  /** The centre is the character of this id, while that exists. */
  around?: number;
  /** Otherwise the centre is this x, y and z. */
  centre?: ArrayLike<number>;
  /** Rising distances, past each of which characters are in the next tier. Default: 15 m and 40 m. */
  tierDistances?: readonly number[];
  /** No character is in a finer tier than this. */
  finestTier?: number;
  /** A bandwidth budget. */
  bytesPerSecond?: number;
}

export interface PlayerOptions {
  /** What the game server calls this subscriber. */
  name?: string;
  /** The access token, for a server that takes tokens. */
  token?: string;
  interest?: Interest;
  /** Default: "poses". */
  encoding?: "poses" | "recipes" | "plain";
  /** The frames to send in a second. Default: the world's tick rate. */
  sendRate?: number;
  /** How long to keep trying to reconnect. Default: 60. */
  reconnectSeconds?: number;
  /** The least that the scene is shown behind the newest frame. Default: 0. */
  minDelaySeconds?: number;
  /** The most that jitter can put the scene behind the newest frame. Default: 0.5. */
  maxDelaySeconds?: number;
  /** How long motion carries on when frames stop. Default: 0.05. */
  maxExtrapolationSeconds?: number;
  /** Where the .wasm file is. By default it is found from the package's own URL. */
  wasmUrl?: string | URL;
  /** Gives the time in seconds, for replays and tests. By default the time comes from `performance.now()`. */
  clock?: () => number;
}

const INTEREST_KEYS = [
  "characters",
  "radius",
  "nearest",
  "around",
  "centre",
  "tierDistances",
  "finestTier",
  "bytesPerSecond",
] as const;

const ENCODINGS = new Map([
  ["poses", abi.POSES],
  ["recipes", abi.RECIPES],
  ["plain", abi.PLAIN],
]);

/** @internal Returns the address of a posecast_interest. */
export function writeInterest(memory: Arguments, interest: Interest): number {
  checkKeys("an interest", interest, INTEREST_KEYS);
  const { characters, radius, centre, tierDistances } = interest;
  // To the C interface, a radius of 0 is no radius, which would show everyone.
  if (radius === 0) throw new PosecastError("INVALID_ARGUMENT", "'radius' must be above 0, or be left out");
  const at = memory.struct(abi.Interest);
  memory.setDouble(at + abi.Interest.radius, radius ?? 0);
  memory.setInt(at + abi.Interest.nearest, checkWhole("nearest", interest.nearest ?? 0, 2 ** 32 - 1));
  memory.setCounter(at + abi.Interest.around, checkWhole("around", interest.around ?? 0));
  memory.setCounter(at + abi.Interest.finest_tier, checkWhole("finestTier", interest.finestTier ?? 0));
  memory.setDouble(at + abi.Interest.bytes_per_second, interest.bytesPerSecond ?? 0);
  if (centre) {
    memory.setInt(at + abi.Interest.has_centre, 1);
    memory.setDoubles(at + abi.Interest.centre, checkLength("centre", centre, 3));
  }
  if (characters) {
    const ids = BigUint64Array.from(characters, (id) => BigInt(checkWhole("characters", id)));
    memory.setInt(at + abi.Interest.characters, memory.bytes(new Uint8Array(ids.buffer)));
    memory.setInt(at + abi.Interest.character_count, ids.length);
  }
  if (tierDistances) {
    const distances = Float64Array.from(tierDistances);
    memory.setInt(at + abi.Interest.tier_distances, memory.bytes(new Uint8Array(distances.buffer)));
    memory.setInt(at + abi.Interest.tier_distance_count, distances.length);
  }
  return at;
}

/** @internal Returns the address of a posecast_player_options. */
export function writeOptions(memory: Arguments, options: PlayerOptions): number {
  const encoding = ENCODINGS.get(options.encoding ?? "poses");
  if (encoding === undefined) {
    throw new PosecastError("INVALID_ARGUMENT", `'encoding' must be poses, recipes or plain, not ${options.encoding}`);
  }
  const playback = memory.struct(abi.PlaybackOptions);
  for (const [name, offset] of [
    ["reconnectSeconds", abi.PlaybackOptions.reconnect_seconds],
    ["minDelaySeconds", abi.PlaybackOptions.min_delay_seconds],
    ["maxDelaySeconds", abi.PlaybackOptions.max_delay_seconds],
    ["maxExtrapolationSeconds", abi.PlaybackOptions.max_extrapolation_seconds],
  ] as const) {
    memory.setDouble(playback + offset, optionalSeconds(name, options[name]));
  }

  const at = memory.struct(abi.PlayerOptions);
  memory.setInt(at + abi.PlayerOptions.encoding, encoding);
  memory.setDouble(at + abi.PlayerOptions.send_rate, options.sendRate ?? 0);
  memory.setInt(at + abi.PlayerOptions.name, memory.text(options.name));
  memory.setInt(at + abi.PlayerOptions.token, memory.text(options.token));
  memory.setInt(at + abi.PlayerOptions.interest, writeInterest(memory, options.interest ?? {}));
  memory.setInt(at + abi.PlayerOptions.playback, playback);
  return at;
}
