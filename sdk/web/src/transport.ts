// The two things that can carry a player's messages: a WebSocket of its own, or the game's netcode.
import { PosecastError } from "./error.js";

/** The part of a WebSocket that a player uses. Browsers' own class has it, and so does the `ws` package's. */
export interface WebSocketLike {
  binaryType: string;
  readonly readyState: number;
  send(message: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: "open" | "message" | "error" | "close", listener: (event: object) => void): void;
}

export interface WebSocketOptions {
  /** The class to connect with. Default: the global `WebSocket`, which Node.js has only from version 22. */
  WebSocket?: new (url: string) => WebSocketLike;
  /** Allows a token to be sent without TLS to another machine. */
  insecure?: boolean;
  /** Gives up connecting. It has no effect once the first frame has arrived. */
  signal?: AbortSignal;
}

export interface RelayOptions {
  /** Sends a message to the game server's relay, reliably and in order. The array is yours to keep. */
  send: (message: Uint8Array<ArrayBuffer>) => void;
}

/** @internal What a transport tells its player. */
export interface TransportListener {
  opened(): void;
  received(message: ArrayBuffer): void;
  closed(reason: string): void;
}

/** @internal */
export interface Transport {
  readonly isOpen: boolean;
  open(listener: TransportListener): void;
  /** After this, the listener hears nothing more. */
  close(): void;
  send(message: Uint8Array<ArrayBuffer>): void;
  /** Throws unless the transport is private enough to carry a token. */
  checkPrivate(): void;
}

/** @internal Returns a transport that is always open, since the game looks after its own channel. */
export function relayTransport({ send }: RelayOptions): Transport {
  if (typeof send !== "function") throw new PosecastError("INVALID_ARGUMENT", "'send' must be a function");
  return { isOpen: true, send, open() {}, close() {}, checkPrivate() {} };
}

/** Returns the URL of a world's stream. A path in the address is kept, for a server behind a reverse proxy. */
function urlOf(address: string | URL, world: string): URL {
  let url: URL | undefined;
  try {
    url = new URL(address);
  } catch {
    // The error below covers this case too.
  }
  // The message leaves the address out, since a refused one may have a secret in it.
  if (!url || !/^wss?:$/.test(url.protocol) || url.username + url.password + url.search + url.hash !== "") {
    const form = "ws://HOST:PORT or wss://HOST:PORT, with no user or query";
    throw new PosecastError("INVALID_ARGUMENT", `an address must be like ${form}; a token goes in the options`);
  }
  const start = url.pathname.replace(/\/+$/, "");
  const end = `/worlds/${encodeURIComponent(world)}`;
  url.pathname = start.endsWith(end) ? start : start + end;
  return url;
}

const OPEN = 1;

/** @internal */
export class WebSocketTransport implements Transport {
  readonly #url: URL;
  readonly #WebSocket: new (url: string) => WebSocketLike;
  readonly #isInsecure: boolean;
  #socket?: WebSocketLike;

  constructor(address: string | URL, world: string, options: WebSocketOptions) {
    this.#url = urlOf(address, world);
    this.#isInsecure = options.insecure === true;
    this.#WebSocket = options.WebSocket ?? globalThis.WebSocket;
    if (typeof this.#WebSocket !== "function") {
      const advice = `install the package 'ws', import { WebSocket } from "ws", and pass { WebSocket } in the options`;
      throw new PosecastError("FAILED_PRECONDITION", `this runtime has no WebSocket class: ${advice}`);
    }
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === OPEN;
  }

  open(listener: TransportListener): void {
    let socket: WebSocketLike;
    try {
      socket = this.#socket = new this.#WebSocket(this.#url.href);
    } catch (error) {
      // A browser refuses some addresses at once, such as ws:// from a page on https://.
      return listener.closed(String(error));
    }
    const listen = (type: "open" | "message" | "error" | "close", handle: (event: Record<string, unknown>) => void) =>
      socket.addEventListener(type, (event) => {
        if (this.#socket === socket) handle(event as Record<string, unknown>);
      });
    // A browser never tells a page why a connection failed, so this names the usual causes.
    let reason =
      `cannot reach ${this.#url.href}. Check that the server is running, that this is its --websocket port and not ` +
      "its gRPC port, that the address has wss:// only if it has TLS, and that it allows this page's origin";
    socket.binaryType = "arraybuffer";
    listen("open", () => {
      reason = "";
      listener.opened();
    });
    listen("message", ({ data }) =>
      typeof data === "string"
        ? listener.closed("it sent text, which no stream has")
        : listener.received(data as never),
    );
    listen("error", ({ message }) => {
      if (typeof message === "string" && message) reason = `${this.#url.href}: ${message}`;
      // Some classes send no "close" after failing to connect.
      listener.closed(reason);
    });
    listen("close", () => listener.closed(reason));
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }

  send(message: Uint8Array<ArrayBuffer>): void {
    this.#socket?.send(message);
  }

  checkPrivate(): void {
    const { protocol, hostname } = this.#url;
    if (protocol === "wss:" || this.#isInsecure || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return;
    const advice = "use wss://, or set 'insecure' if the network is private";
    throw new PosecastError("FAILED_PRECONDITION", `a token would go to ${hostname} without TLS: ${advice}`);
  }
}
