// The error that the package's calls throw.

// These are gRPC's status codes, in the order of their numbers.
const CODES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

/** The kind of an error, by the name of its gRPC status. */
export type ErrorCode = (typeof CODES)[number];

/** A refusal by the player or by the server. */
export class PosecastError extends Error {
  override readonly name = "PosecastError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode | number, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.code = typeof code === "number" ? (CODES[code] ?? "UNKNOWN") : code;
  }
}
