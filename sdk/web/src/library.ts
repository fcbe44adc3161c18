// An instance of the WebAssembly player: its C functions, and the reading of its memory.
import * as abi from "./abi.js";
import { PosecastError } from "./error.js";

/** What Emscripten's wrapper gives for one instance. */
export interface Module extends abi.Functions {
  wasmMemory: WebAssembly.Memory;
  _malloc(bytes: number): number;
  _free(address: number): void;
}

// Names come back on every frame, so this many short texts are kept, by their hash, instead of being decoded again.
const CACHED_TEXTS = 1024;
const LONGEST_CACHED_TEXT = 256;
const decoder = new TextDecoder();

/** One instance, with a memory of its own. Every address is a byte offset in that memory. */
export class Library {
  /** The address at which C functions leave their results. It has room for the largest, which is a placement. */
  readonly result: number;

  #bytes = new Uint8Array();
  #ints = new Int32Array();
  #floats = new Float32Array();
  #doubles = new Float64Array();
  readonly #texts = new Array<{ bytes: Uint8Array; text: string } | undefined>(CACHED_TEXTS);

  constructor(readonly c: Module) {
    this.result = this.allocate(abi.Placement.sizeof);
  }

  // Any C function may grow the memory, which empties its views. So each of these getters checks its view first.
  get bytes(): Uint8Array {
    return this.#bytes.length > 0 ? this.#bytes : (this.#bytes = new Uint8Array(this.c.wasmMemory.buffer));
  }
  get ints(): Int32Array {
    return this.#ints.length > 0 ? this.#ints : (this.#ints = new Int32Array(this.c.wasmMemory.buffer));
  }
  get floats(): Float32Array {
    return this.#floats.length > 0 ? this.#floats : (this.#floats = new Float32Array(this.c.wasmMemory.buffer));
  }
  get doubles(): Float64Array {
    return this.#doubles.length > 0 ? this.#doubles : (this.#doubles = new Float64Array(this.c.wasmMemory.buffer));
  }

  /** Returns the address of `size` zeroed bytes. */
  allocate(size: number): number {
    const address = this.c._malloc(Math.max(size, 1));
    if (address === 0) throw new PosecastError("RESOURCE_EXHAUSTED", "the player is out of memory");
    this.bytes.fill(0, address, address + size);
    return address;
  }

  /** Returns the error of a C function that has just returned `code`. */
  errorOf(code: number): PosecastError {
    return new PosecastError(code, this.#textAt(this.c._posecast_player_error()));
  }

  /** Throws if a C function has failed. Otherwise returns the pointer or the integer that it left at `result`. */
  check(code: number): number {
    if (code !== abi.OK) throw this.errorOf(code);
    return this.int(this.result);
  }

  /** Reads a 32-bit integer, a pointer or a size. The memory never grows past 2 GiB, so no address is negative. */
  int(address: number): number {
    return this.ints[address >> 2]!;
  }
  float(address: number): number {
    return this.floats[address >> 2]!;
  }
  double(address: number): number {
    return this.doubles[address >> 3]!;
  }
  /** Reads a 64-bit integer that counts something, such as a tick or a character's id, and so fits a number. */
  counter(address: number): number {
    return (this.int(address) >>> 0) + this.int(address + 4) * 2 ** 32;
  }
  bigint(address: number): bigint {
    return (BigInt(this.int(address + 4) >>> 0) << 32n) | BigInt(this.int(address) >>> 0);
  }
  /** Reads the text whose pointer is at `address`. */
  text(address: number): string {
    return this.#textAt(this.int(address));
  }

  /** Returns how many items the list at `address` has. */
  count(address: number): number {
    return this.int(address + abi.List.count);
  }
  /** Returns the address of an item of the list at `address`. */
  item(address: number, index: number): number {
    return this.int(address + abi.List.items) + index * this.int(address + abi.List.stride);
  }
  /** Copies the list at `address`, by calling `read` with the address of each item. */
  list<T>(address: number, read: (item: number) => T): T[] {
    return Array.from({ length: this.count(address) }, (_, index) => read(this.item(address, index)));
  }

  /** Returns a view of `length` floats at `address`. That is `last`, if it still is such a view. */
  view(address: number, length: number, last?: Float32Array): Float32Array {
    if (last?.byteOffset === address && last.length === length) return last;
    return new Float32Array(this.c.wasmMemory.buffer, address, length);
  }

  #textAt(start: number): string {
    const bytes = this.bytes;
    let length = 0;
    let hash = 0;
    for (; bytes[start + length]; ++length) hash = (hash * 31 + bytes[start + length]!) % CACHED_TEXTS;

    const cached = this.#texts[hash];
    if (cached?.bytes.length === length) {
      let same = 0;
      while (same < length && cached.bytes[same] === bytes[start + same]) ++same;
      if (same === length) return cached.text;
    }
    const copy = bytes.slice(start, start + length);
    const text = decoder.decode(copy);
    if (length <= LONGEST_CACHED_TEXT) this.#texts[hash] = { bytes: copy, text };
    return text;
  }
}
