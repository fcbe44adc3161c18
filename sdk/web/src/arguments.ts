// Checks JavaScript values, and writes them to the player's memory as the arguments of a C function.
import * as abi from "./abi.js";
import { PosecastError } from "./error.js";
import type { Library } from "./library.js";

const encoder = new TextEncoder();

/** Returns `value` if it is a whole number from 0 to `most`, and otherwise throws an error that calls it `name`. */
export function checkWhole(name: string, value: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  const given = typeof value === "number" ? value : `the ${typeof value} '${String(value)}'`;
  throw new PosecastError("INVALID_ARGUMENT", `'${name}' must be a whole number from 0 to ${most}, not ${given}`);
}

/** Throws if `options` has a key that is not `known`, so that a misspelt option is not ignored. */
export function checkKeys<Options extends object>(
  name: string,
  options: Options,
  known: readonly (keyof Options)[],
): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key as keyof Options));
  if (unknown === undefined) return;
  throw new PosecastError("INVALID_ARGUMENT", `${name} has no '${unknown}', but only ${known.join(", ")}`);
}

/** Returns `values` if there are `length` of them, and otherwise throws an error that calls them `name`. */
export function checkLength(name: string, values: ArrayLike<number>, length: number): ArrayLike<number> {
  if (values.length === length) return values;
  throw new PosecastError("INVALID_ARGUMENT", `'${name}' must be a list of ${length} numbers`);
}

/** Returns a time as C options take it, where 0 asks for the default and a negative time stands for 0. */
export function optionalSeconds(name: string, seconds: number | undefined): number {
  if (seconds === undefined) return 0;
  if (seconds >= 0) return seconds || -1;
  throw new PosecastError("INVALID_ARGUMENT", `'${name}' must be 0 or more seconds, not ${seconds}`);
}

/** Calls `use`, and then frees all that it has allocated. */
export function withArguments<T>(library: Library, use: (memory: Arguments) => T): T {
  const memory = new Arguments(library);
  try {
    return use(memory);
  } finally {
    memory.free();
  }
}

/** The memory of one call's arguments. */
export class Arguments {
  readonly #library: Library;
  readonly #blocks: number[] = [];

  constructor(library: Library) {
    this.#library = library;
  }

  allocate(size: number): number {
    const address = this.#library.allocate(size);
    this.#blocks.push(address);
    return address;
  }
  /** Allocates a struct that starts with its size. */
  struct(layout: { size: 0; sizeof: number }): number {
    const address = this.allocate(layout.sizeof);
    this.setInt(address, layout.sizeof);
    return address;
  }
  bytes(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length);
    this.#library.bytes.set(bytes, address);
    return address;
  }
  text(text = ""): number {
    return this.bytes(encoder.encode(`${text}\0`));
  }
  free(): void {
    for (const block of this.#blocks) this.#library.c._free(block);
  }

  setInt(address: number, value: number): void {
    this.#library.ints[address >> 2] = value;
  }
  setCounter(address: number, value: number): void {
    this.setInt(address, value % 2 ** 32);
    this.setInt(address + 4, Math.floor(value / 2 ** 32));
  }
  setDouble(address: number, value: number): void {
    this.#library.doubles[address >> 3] = value;
  }
  setDoubles(address: number, values: ArrayLike<number>): void {
    this.#library.doubles.set(values, address >> 3);
  }
  setFloats(address: number, values: ArrayLike<number>): void {
    this.#library.floats.set(values, address >> 2);
  }
  /** Allocates `count` items for the list at `address`. */
  setList(address: number, count: number, stride: number): void {
    this.setInt(address + abi.List.items, this.allocate(count * stride));
    this.setInt(address + abi.List.count, count);
    this.setInt(address + abi.List.stride, stride);
  }
}
