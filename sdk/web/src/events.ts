// The events of characters, and the lists of handlers that a player calls.
import * as abi from "./abi.js";
import type { Library } from "./library.js";

/** Something that happened in a character's animation, such as a footstep, or the begin or end of a window. */
export interface CharacterEvent<Payload = Record<string, unknown>> {
  readonly name: string;
  /** The character's id. The character may have left the view by now. */
  readonly character: number;
  /** The id of the character that this one follows, or 0. */
  readonly parent: number;
  readonly kind: "cue" | "native" | "graph";
  /** A window's begin is followed by exactly one end. */
  readonly phase: "point" | "begin" | "end";
  /** The event's data. It is an empty object if there is none. */
  readonly payload: Payload;
  /** The clip that it came from, or MACHINE/STATE. */
  readonly source: string;
  /** The blend weight of its clip. */
  readonly weight: number;
  readonly tick: number;
  /** When it happened, from 0 at the tick before to 1 at `tick`. */
  readonly fraction: number;
  /** With `tick` and `character`, this identifies the event. */
  readonly index: number;
  /** How many ticks the scene is past the event. It is large for the events that a stalled stream catches up on. */
  readonly ticksLate: number;
  /** Whether a window began or ended only because its character came into view or left it. */
  readonly isViewChange: boolean;
}

/** A window that has begun, and not yet ended. */
export interface OpenWindow {
  readonly begin: CharacterEvent;
  /** The time since it began. */
  readonly seconds: number;
}

/** @internal Copies the posecast_event at `at`. `shownTick` is the scene's time, which may lie between two ticks. */
export function readEvent(library: Library, at: number, shownTick: number): CharacterEvent {
  const kind = library.int(at + abi.Event.kind);
  const phase = library.int(at + abi.Event.phase);
  const tick = library.counter(at + abi.Event.tick);
  const fraction = library.float(at + abi.Event.fraction);
  return {
    name: library.text(at + abi.Event.name),
    character: library.counter(at + abi.Event.character),
    parent: library.counter(at + abi.Event.parent),
    kind: kind === abi.CUE ? "cue" : kind === abi.NATIVE_EVENT ? "native" : "graph",
    phase: phase === abi.POINT ? "point" : phase === abi.BEGIN ? "begin" : "end",
    payload: JSON.parse(library.text(at + abi.Event.payload) || "{}") as Record<string, unknown>,
    source: library.text(at + abi.Event.source),
    weight: library.float(at + abi.Event.weight),
    tick,
    fraction,
    index: library.int(at + abi.Event.index),
    ticksLate: Math.max(0, shownTick - (tick - 1 + fraction)),
    isViewChange: library.int(at + abi.Event.is_view_change) !== 0,
  };
}

/** @internal Lists of handlers, by a key. */
export class Handlers {
  // A list is replaced instead of changed, so that a handler can add or remove others while the list is being called.
  readonly #lists = new Map<string, readonly { handler?: (value: never) => void }[]>();

  has(key: string): boolean {
    return this.#lists.has(key);
  }

  /** Returns a function that removes the handler again. */
  add(key: string, handler: (value: never) => void): () => void {
    const entry: { handler?: typeof handler } = { handler };
    this.#lists.set(key, [...(this.#lists.get(key) ?? []), entry]);
    return () => {
      entry.handler = undefined;
      const rest = this.#lists.get(key)?.filter((other) => other !== entry);
      if (rest?.length) this.#lists.set(key, rest);
      else this.#lists.delete(key);
    };
  }

  /** Calls a key's handlers. As in the DOM, an exception is reported as uncaught, and the other handlers still run. */
  call(key: string, value?: unknown): void {
    for (const { handler } of this.#lists.get(key) ?? []) {
      try {
        handler?.(value as never);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
