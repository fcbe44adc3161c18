// The client of one world's stream. It runs the C player's connection and timers, and calls the handlers of its events.
import * as abi from "./abi.js";
import { checkWhole, withArguments } from "./arguments.js";
import type { Character, Moment } from "./character.js";
import { PosecastError } from "./error.js";
import { type CharacterEvent, Handlers, type OpenWindow, readEvent } from "./events.js";
import type { Library } from "./library.js";
import { type Interest, type PlayerOptions, writeInterest, writeOptions } from "./options.js";
import type { Joint, Mesh, Rig } from "./rig.js";
import { Scene } from "./scene.js";
import { SkeletonBinding } from "./skeleton.js";
import type { Transport, TransportListener } from "./transport.js";

// A player that has not been advanced for this long advances itself, as in a hidden tab. Otherwise it would stop
// acknowledging frames after a second, and the server keeps a stalled client's events for only 30 s.
const IDLE_SECONDS = 0.5;
// A gap in which no code ran, as in a frozen page, counts as at most this long towards the connection's timeouts.
const LONGEST_GAP_SECONDS = 1.5;
const LONGEST_ADVANCE_SECONDS = 86_400;
const POLL_MILLISECONDS = { connecting: 25, reconnecting: 25, connected: 250 };

/** A stream is "ended" for good once it has failed or been closed. */
export type ConnectionState = "connecting" | "connected" | "reconnecting" | "ended";

/** What `Player.on` can listen for, and what it gives each handler. */
export interface PlayerEvents {
  /** A character was spawned, or came into view. */
  enter: Character;
  /** A character was removed, or went out of view. */
  leave: Character;
  /** Any event of any character. */
  event: CharacterEvent;
  /** A predicted event has turned out not to happen. */
  retracted: CharacterEvent;
  /** The connection's state has changed. */
  connection: ConnectionState;
  /** The world has been replaced by another of its name. Everyone leaves and enters, and ticks and ids start again. */
  newWorld: void;
  /** The stream fell so far behind that the server no longer had some of its events. */
  missed: void;
}

/** Counts of what has been received since subscribing, and the state of playback. */
export interface Statistics {
  frames: number;
  /** The total size of the frames. */
  bytes: number;
  /** The total size of the clips that were downloaded. */
  clipBytes: number;
  events: number;
  /** The frames that the server left out because this client was behind, or over its budget. */
  droppedFrames: number;
  reconnections: number;
  /** The delay that playback aims for, on top of the network's. */
  delaySeconds: number;
  /** How much the arrival times of recent frames have varied. */
  jitterSeconds: number;
  /** The time from what is shown to the newest frame. */
  bufferedSeconds: number;
  /** The size of the player's WebAssembly memory. */
  memoryBytes: number;
}

/**
 * A subscription to a world. Get one from `connect` or `createPlayer`, and advance it once for each picture.
 *
 * Each function that adds a handler returns a function that removes it. Handlers run at the end of an advance, and
 * those of "connection" whenever that changes.
 */
export class Player {
  /** @internal */
  protected readonly library: Library;
  /** @internal The C player. */
  protected readonly handle: number;

  readonly #transport: Transport;
  readonly #scene: Scene;
  readonly #clock: () => number;
  readonly #handlers = new Handlers(); // These are by a key of PlayerEvents.
  readonly #namedHandlers = new Handlers(); // These are by the name of a character's event.
  #connection: ConnectionState = "connecting";
  #error?: PosecastError;
  #isClosed = false;
  #isAdvancing = false;
  #timer?: ReturnType<typeof setTimeout>;
  #now: number; // The clock's last reading.
  #advancedAt: number;
  #runningSeconds = 0; // The time that the C player is told, which leaves out long gaps.

  /** @internal */
  constructor(library: Library, world: string, transport: Transport, options: PlayerOptions) {
    if (typeof world !== "string" || !world) throw new PosecastError("INVALID_ARGUMENT", "a world's name is needed");
    if (options.token) transport.checkPrivate();
    this.library = library;
    this.handle = withArguments(library, (memory) =>
      library.check(library.c._posecast_player_open(memory.text(world), writeOptions(memory, options), library.result)),
    );
    this.#transport = transport;
    this.#scene = new Scene(library, this.handle);
    this.#clock = options.clock ?? (() => performance.now() / 1000);
    this.#now = this.#advancedAt = this.#clock();
    this.#timer = setTimeout(this.#onTimer);
  }

  /** The characters in view, in order of id. */
  get characters(): readonly Character[] {
    return this.#scene.characters;
  }
  /** The time that is shown. Send it with a shot, so that the server can test the shot against what was on screen. */
  get moment(): Moment {
    return this.#scene.moment;
  }
  get connection(): ConnectionState {
    return this.#connection;
  }
  /** Why the stream has ended, unless `close` ended it. */
  get error(): PosecastError | undefined {
    return this.#error;
  }

  /** Returns the character of this id, if it is in view. */
  find(id: number): Character | undefined {
    return this.#scene.find(id);
  }

  /** Moves the scene on to the present, and calls the handlers. Once the player is closed, it does nothing. */
  advance(): void {
    if (this.#isClosed) return;
    const { library } = this;
    this.#checkNotAdvancing();
    this.#readClock();
    const seconds = Math.min(this.#now - this.#advancedAt, LONGEST_ADVANCE_SECONDS);
    this.#show(library.check(library.c._posecast_player_advance(this.handle, seconds, library.result)));
  }

  /**
   * Shows the newest frame as it is, if that is of `tick` or later, and returns whether it was. Tools and clients of
   * stepped worlds call this instead of `advance`.
   */
  skipToTick(tick: number): boolean {
    const { library } = this;
    this.checkOpen();
    this.#checkNotAdvancing();
    this.#readClock();
    const wanted = BigInt(checkWhole("tick", tick));
    const scene = library.check(library.c._posecast_player_skip_to_tick(this.handle, wanted, library.result));
    if (scene !== 0) this.#show(scene);
    return scene !== 0;
  }

  /** Adds a handler. One for "enter" is first called for each character that is in view already. */
  on<Type extends keyof PlayerEvents>(type: Type, handler: (value: PlayerEvents[Type]) => void): () => void {
    if (!["enter", "leave", "event", "retracted", "connection", "newWorld", "missed"].includes(type)) {
      throw new PosecastError("INVALID_ARGUMENT", `a player has no '${type}'; use onCue or onEvent for a character's`);
    }
    if (type !== "enter") return this.#handlers.add(type, handler);
    // A handler that is added during an advance must hear of that advance's arrivals only once.
    const known = new WeakSet(this.characters);
    const onEnter = handler as (character: Character) => void;
    for (const character of this.characters) onEnter(character);
    return this.#handlers.add(type, (character: Character) => known.has(character) || onEnter(character));
  }

  /** Adds a handler for the cues called `name`. For a cue that is a window, it is called when that begins. */
  onCue<Payload = Record<string, unknown>>(name: string, handler: (cue: CharacterEvent<Payload>) => void): () => void {
    return this.#namedHandlers.add(name, (event: CharacterEvent<Payload>) => {
      if (event.kind === "cue" && event.phase !== "end") handler(event);
    });
  }

  /** Adds a handler for the instantaneous events called `name`, of any kind. */
  onEvent<Payload = Record<string, unknown>>(
    name: string,
    handler: (event: CharacterEvent<Payload>) => void,
  ): () => void {
    return this.#namedHandlers.add(name, (event: CharacterEvent<Payload>) => event.phase === "point" && handler(event));
  }

  /** Adds handlers for the windows called `name` that begin from now on. Each begin has exactly one end. */
  onWindow<Payload = Record<string, unknown>>(
    name: string,
    handlers: { begin?: (event: CharacterEvent<Payload>) => void; end?: (event: CharacterEvent<Payload>) => void },
  ): () => void {
    const owners: number[] = []; // The character of each window that has begun.
    return this.#namedHandlers.add(name, (event: CharacterEvent<Payload>) => {
      if (event.phase === "begin") {
        owners.push(event.character);
        handlers.begin?.(event);
      } else if (event.phase === "end" && owners.includes(event.character)) {
        owners.splice(owners.indexOf(event.character), 1);
        handlers.end?.(event);
      }
    });
  }

  /** Returns the windows that are open. */
  windows(): OpenWindow[] {
    const { library } = this;
    if (this.#scene.address === 0) return [];
    return library.list(this.#scene.address + abi.Scene.windows, (window) => ({
      begin: readEvent(library, library.int(window + abi.Window.begin), this.#shownTick()),
      seconds: library.double(window + abi.Window.seconds),
    }));
  }

  statistics(): Statistics {
    const { library } = this;
    const at = this.#statistics();
    return {
      frames: library.counter(at + abi.Statistics.frames),
      bytes: library.counter(at + abi.Statistics.bytes),
      clipBytes: library.counter(at + abi.Statistics.clip_bytes),
      events: library.counter(at + abi.Statistics.events),
      droppedFrames: library.counter(at + abi.Statistics.dropped_frames),
      reconnections: library.counter(at + abi.Statistics.reconnections),
      delaySeconds: library.double(at + abi.Statistics.delay_seconds),
      jitterSeconds: library.double(at + abi.Statistics.jitter_seconds),
      bufferedSeconds: library.double(at + abi.Statistics.buffered_seconds),
      memoryBytes: library.bytes.length,
    };
  }

  /** Downloads a rig's mesh. That fails with NOT_FOUND if no character in view has the rig when the mesh arrives. */
  async fetchMesh(rig: Rig): Promise<Mesh> {
    this.checkOpen();
    const mesh = this.#scene.fetchMesh(rig);
    this.#poll();
    return mesh;
  }

  /**
   * Fits an engine's skeleton to a character's rig. The joints may be in any order. `rootParent` is the transform,
   * relative to the character, of whatever the root joints hang from.
   */
  bindSkeleton(character: Character, joints: readonly Joint[], rootParent?: ArrayLike<number>): SkeletonBinding {
    return new SkeletonBinding(this.library, this.handle, character, joints, rootParent);
  }

  /** Changes which characters are seen. An invalid interest throws, and leaves the previous one in place. */
  setInterest(interest: Interest): void {
    const { library } = this;
    this.checkOpen();
    withArguments(library, (memory) =>
      library.check(library.c._posecast_player_set_interest(this.handle, writeInterest(memory, interest))),
    );
  }

  /** Renews the stream's token. The stream ends if its token expires, or if the server rejects this one. */
  setToken(token: string): void {
    const { library } = this;
    this.checkOpen();
    this.#transport.checkPrivate();
    withArguments(library, (memory) =>
      library.check(library.c._posecast_player_set_token(this.handle, memory.text(token))),
    );
    this.#poll();
  }

  /** Drops the connection and resumes on a new one, as when the device has changed networks. */
  reconnect(): void {
    this.checkOpen();
    this.library.check(this.library.c._posecast_player_reconnect(this.handle));
    this.#poll();
  }

  /** Takes one whole message from the game server's relay. A player from `connect` does this by itself. */
  receive(message: Uint8Array | ArrayBuffer): void {
    if (this.#connection === "ended") return;
    const { library } = this;
    const bytes = message instanceof ArrayBuffer ? new Uint8Array(message) : message;
    if (!ArrayBuffer.isView(bytes)) throw new PosecastError("INVALID_ARGUMENT", "a message must be a Uint8Array");
    this.#readClock();
    try {
      withArguments(library, (memory) =>
        library.check(library.c._posecast_player_receive(this.handle, memory.bytes(bytes), bytes.length)),
      );
    } catch (cause) {
      // The instance cannot be used after a trap, which is how it runs out of memory.
      this.#error = new PosecastError("INTERNAL", `the player has crashed: ${String(cause)}`, { cause });
      return this.close();
    }
    this.#poll();
    this.#advanceIfIdle();
  }

  /** Ends the stream, and empties the scene. No handler is called afterwards, except once for "connection". */
  close(): void {
    this.#isClosed = true;
    this.#scene.close();
    this.#setConnection("ended");
  }

  /** @internal Waits for the first frame. If that does not come, it closes the player, and throws the reason. */
  async waitUntilConnected(signal?: AbortSignal): Promise<this> {
    const abort = () => this.close();
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    if (this.#connection === "connecting") {
      await new Promise<void>((resolve) => {
        const remove = this.on("connection", () => resolve(remove()));
      });
    }
    signal?.removeEventListener("abort", abort);
    if (this.#connection !== "ended") return this;
    this.close();
    throw this.#error ?? signal?.reason;
  }

  /** @internal */
  protected checkOpen(): void {
    if (this.#isClosed) throw new PosecastError("FAILED_PRECONDITION", "the player has been closed");
  }

  #checkNotAdvancing(): void {
    if (this.#isAdvancing) throw new PosecastError("FAILED_PRECONDITION", "a handler must not advance its player");
  }

  #readClock(): void {
    const now = Math.max(this.#clock(), this.#now);
    this.#runningSeconds += Math.min(now - this.#now, LONGEST_GAP_SECONDS);
    this.#now = now;
    this.library.check(this.library.c._posecast_player_set_time(this.handle, this.#runningSeconds));
  }

  #statistics(): number {
    return this.library.check(this.library.c._posecast_player_statistics(this.handle, this.library.result));
  }

  #shownTick(): number {
    const { fromTick, toTick, fraction } = this.moment;
    return fromTick + (toTick - fromTick) * fraction;
  }

  /** Takes a new posecast_scene, and calls the handlers for all that has happened in it. */
  #show(address: number): void {
    const { library } = this;
    const scene = this.#scene;
    this.#advancedAt = this.#now;
    scene.show(address);
    this.#isAdvancing = true;
    try {
      if (library.int(address + abi.Scene.is_new_world) !== 0) this.#emit("newWorld");
      if (library.int(address + abi.Scene.has_missed_events) !== 0) this.#emit("missed");
      // Those who left come first, so that a handler which keeps things by id copes with an id of a new world.
      for (let i = 0; i < scene.left.length; ++i) this.#emit("leave", scene.left[i]);
      for (let i = 0; i < scene.entered.length; ++i) this.#emit("enter", scene.entered[i]);
      for (let i = 0; i < library.count(address + abi.Scene.retracted); ++i) {
        this.#emit("retracted", readEvent(library, library.item(address + abi.Scene.retracted, i), this.#shownTick()));
      }
      for (let i = 0; i < library.count(address + abi.Scene.events); ++i) {
        this.#emitEvent(library.item(address + abi.Scene.events, i));
      }
    } finally {
      this.#isAdvancing = false;
    }
    this.#poll();
  }

  #emit(type: keyof PlayerEvents, value?: unknown): void {
    if (!this.#isClosed) this.#handlers.call(type, value);
  }

  /** Calls the handlers of the posecast_event at `address`. An event that has none is not even read. */
  #emitEvent(address: number): void {
    const name = this.library.text(address + abi.Event.name);
    if (!this.#namedHandlers.has(name) && !this.#handlers.has("event")) return;
    const event = readEvent(this.library, address, this.#shownTick());
    this.#emit("event", event);
    if (!this.#isClosed) this.#namedHandlers.call(name, event);
  }

  #advanceIfIdle(): void {
    if (!this.#isAdvancing && this.#now - this.#advancedAt > IDLE_SECONDS) this.advance();
  }

  /** Does what the C player needs done with the connection, and sends its messages. */
  #poll(): void {
    if (this.#isClosed) return;
    const { library } = this;
    this.#scene.pollMeshes();
    if (this.#connection === "ended") return;
    const action = library.check(library.c._posecast_player_poll(this.handle, library.result));
    if (action === abi.CLOSE) this.#transport.close();
    if (action === abi.CONNECT) this.#transport.open(this.#listener);
    while (this.#transport.isOpen) {
      const start = library.check(library.c._posecast_player_take_message(this.handle, library.result));
      const size = library.int(library.result + abi.Bytes.size);
      if (size === 0) break;
      this.#transport.send(library.bytes.slice(start, start + size));
    }

    const status = library.c._posecast_player_status(this.handle);
    if (status !== abi.OK) {
      this.#error = library.errorOf(status);
      this.#setConnection("ended");
    } else if (library.int(this.#statistics() + abi.Statistics.is_connected) !== 0) {
      // The caller gets time to add its handlers before the player first advances itself.
      if (this.#connection === "connecting") this.#advancedAt = this.#now;
      this.#setConnection("connected");
    } else if (this.#connection === "connected") {
      this.#setConnection("reconnecting");
    }
  }

  #setConnection(state: ConnectionState): void {
    if (this.#connection === state || this.#connection === "ended") return;
    this.#connection = state;
    this.#restartTimer();
    if (state === "ended") this.#transport.close();
    this.#handlers.call("connection", state);
  }

  #restartTimer(): void {
    clearTimeout(this.#timer);
    if (this.#connection !== "ended") this.#timer = setTimeout(this.#onTimer, POLL_MILLISECONDS[this.#connection]);
  }

  // Messages drive a healthy stream, since browsers do not throttle those. The timer is for when none come.
  readonly #onTimer = (): void => {
    this.#restartTimer();
    this.#readClock();
    this.#poll();
    this.#advanceIfIdle();
  };

  readonly #listener: TransportListener = {
    opened: () => {
      this.#readClock();
      this.#poll();
    },
    received: (message) => this.receive(message),
    closed: (reason) => {
      const { library } = this;
      this.#readClock();
      withArguments(library, (memory) =>
        library.check(library.c._posecast_player_disconnected(this.handle, memory.text(reason))),
      );
      // A hidden tab's long chain of timers may run only once a minute. A timer that is set here starts a new chain.
      this.#restartTimer();
      this.#poll();
    },
  };
}
