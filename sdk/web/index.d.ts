/** A function of player.h. A pointer is an offset in `memory`, and a 64-bit integer is a bigint. */
export type CFunction = (...parameters: (number | bigint)[]) => number;

/** One instance of the WebAssembly player, with a memory of its own. */
export interface Library {
  /** Any call may grow the memory, which replaces its `buffer`. */
  readonly memory: WebAssembly.Memory;
  /** Returns 0 if there is no room. */
  malloc(bytes: number): number;
  free(pointer: number): void;
  readonly [name: `posecast_player_${string}`]: CFunction;
}

export interface LoadOptions {
  /** Where the .wasm file is. By default it is found from the package's own URL. */
  wasmUrl?: string | URL;
}

/** Downloads and starts a new instance. */
export function load(options?: LoadOptions): Promise<Library>;
