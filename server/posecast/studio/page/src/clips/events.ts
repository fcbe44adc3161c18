// Reads and edits a clip's events for the timeline, which works in seconds even where the file counts frames.
import type { ClipOutline } from "../api";
import { at, dict, dictAt, keysAt, listAt, numberAt, put, textAt, unusedName, type Value } from "../json/value";
import {
  changeInGesture,
  append,
  change,
  fileValue,
  childOf,
  asUndoStep,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { clamped, rounded } from "../widgets/parts";

// The label of each kind of event, by the key that gives an event that kind.
export const eventKinds = { cue: "Cue", native: "Native", id: "ID", foot: "Foot" };
export type EventKind = keyof typeof eventKinds;

// The start of an event, and its end if it is a window, in seconds.
export interface Span {
  time: number;
  end?: number; // An end before `time` lies in the next loop.
}

const decimals = 5; // Times are written with this many decimals. Closer times count as equal.

// Returns an event's kind, by which key of `eventKinds` it has. The default is "cue".
export const kindOfEvent = (event: Value | undefined): EventKind =>
  (Object.keys(eventKinds) as EventKind[]).find((kind) => at(event, kind) !== undefined) ?? "cue";

// Returns the start and the end of `event` in seconds, converting from frames if the file uses those.
export function spanOf(event: Value | undefined, { frameRate }: ClipOutline): Span {
  const timeOf = (seconds: string, frames: string): number | undefined => {
    const frame = numberAt(event, frames);
    return frame === undefined ? numberAt(event, seconds) : frame / frameRate;
  };
  return { time: timeOf("time", "frame") ?? 0, end: timeOf("end", "end_frame") };
}

// Clamps a time to the clip, and rounds it to a frame unless `isFree`.
export function snapped(time: number, clip: ClipOutline, isFree: boolean): number {
  return clamped(isFree ? time : Math.round(time * clip.frameRate) / clip.frameRate, 0, clip.duration);
}

// Writes an event's new times during a drag. `grabbed` is the event as it was before the drag, and each time stays in
// the unit that it had there: seconds or frames.
export function setSpan(location: JsonLocation, grabbed: Value, { time, end }: Span, clip: ClipOutline): void {
  let event: Value | undefined = grabbed;
  const before = spanOf(event, clip);
  const inFrames = at(event, "frame") !== undefined;
  const write = (seconds: string, frames: string, value: number | undefined): void => {
    const usesFrames = at(event, frames) !== undefined || (inFrames && at(event, seconds) === undefined);
    event = put(
      event,
      [usesFrames ? frames : seconds],
      value && rounded(usesFrames ? value * clip.frameRate : value, usesFrames ? 3 : decimals),
    );
  };
  if (time !== before.time) write("time", "frame", time);
  if (end !== before.end) write("end", "end_frame", end === time ? undefined : end);
  changeInGesture(location, event);
}

// Returns the span shifted to start at the time `to`. A window keeps its length, and wraps round the loop if it must.
export function movedTo({ time, end }: Span, to: number, { duration }: ClipOutline): Span {
  if (end === undefined) return { time: to };
  const later = to + (end < time ? end + duration : end) - time;
  return { time: to, end: later > duration + 10 ** -decimals ? later - duration : Math.min(later, duration) };
}

// Returns the contents of the first event on a new track.
function firstEvent(kind: EventKind, rig: string): Value {
  if (kind === "foot") return dict({ foot: "left_down" });
  if (kind === "native") return dict({ native: "AE_FOOTSTEP", payload: dict({ Foot: "left" }) });
  return dict({ [kind]: (kind === "cue" && keysAt(fileValue(rig), "cues")[0]) || "event" });
}

// Adds an event that copies the track's last one, and returns its location. Foot events alternate between left and
// right. `kind` matters only for an empty track.
export function addEvent(track: JsonLocation, time: number, kind: EventKind = "cue"): JsonLocation {
  const like = dictAt(listAt(valueAt(track), "events").at(-1) ?? firstEvent(kind, track.file));
  const contents = [...like].filter(([key]) => key in eventKinds || key === "payload");
  const event = new Map<string, Value>([["time", rounded(time, decimals)], ...contents]);
  if (event.has("foot") && at(valueAt(track), "events", 0))
    event.set("foot", textAt(like, "foot") === "left_down" ? "right_down" : "left_down");
  return append(childOf(track, "events"), event);
}

// Adds a track with one event, and returns that event's location.
export function addTrack(clip: JsonLocation, kind: EventKind, time: number): JsonLocation {
  const names = listAt(valueAt(clip), "tracks").map((track) => textAt(track, "name"));
  const track = childOf(clip, "tracks", names.length);
  asUndoStep(() => {
    change(track, dict({ name: unusedName(kind === "foot" ? "feet" : `${kind}s`, names) }));
    addEvent(track, time, kind);
  });
  return childOf(track, "events", 0);
}

// Sets the `sync` flag of the track at `index` to `isSync`. A clip may have only one sync track, so the flag is cleared
// on all the others.
export function setSync(clip: JsonLocation, index: number, isSync: boolean): void {
  asUndoStep(() =>
    listAt(valueAt(clip), "tracks").forEach((_, i) =>
      change(childOf(clip, "tracks", i, "sync"), (isSync && i === index) || undefined),
    ),
  );
}
