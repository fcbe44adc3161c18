// A clip's events as the timeline has them: in seconds, however the file counts.
import type { ClipOutline } from "../api";
import { at, dict, dictAt, keysAt, listAt, numberAt, put, textAt, unusedName, type Value } from "../json/value";
import { adjust, append, change, fileValue, inside, step, valueAt, type Place } from "../project/documents";
import { clamped, rounded } from "../widgets/parts";

export const eventKinds = { cue: "Cue", native: "Native", id: "ID", foot: "Foot" };
export type EventKind = keyof typeof eventKinds;

export interface Span {
  time: number;
  end?: number; // One before `time` lies in the next loop.
}

const places = 5; // Times this close count as equal.

export const kindOfEvent = (event: Value | undefined): EventKind =>
  (Object.keys(eventKinds) as EventKind[]).find((kind) => at(event, kind) !== undefined) ?? "cue";

export function spanOf(event: Value | undefined, { frameRate }: ClipOutline): Span {
  const timeOf = (seconds: string, frames: string): number | undefined => {
    const frame = numberAt(event, frames);
    return frame === undefined ? numberAt(event, seconds) : frame / frameRate;
  };
  return { time: timeOf("time", "frame") ?? 0, end: timeOf("end", "end_frame") };
}

export function snapped(time: number, clip: ClipOutline, isFree: boolean): number {
  return clamped(isFree ? time : Math.round(time * clip.frameRate) / clip.frameRate, 0, clip.duration);
}

// `grabbed` is the event as it was before the drag. Each time is written the way that it was there.
export function setSpan(place: Place, grabbed: Value, { time, end }: Span, clip: ClipOutline): void {
  let event: Value | undefined = grabbed;
  const before = spanOf(event, clip);
  const inFrames = at(event, "frame") !== undefined;
  const write = (seconds: string, frames: string, value: number | undefined): void => {
    const usesFrames = at(event, frames) !== undefined || (inFrames && at(event, seconds) === undefined);
    event = put(
      event,
      [usesFrames ? frames : seconds],
      value && rounded(usesFrames ? value * clip.frameRate : value, usesFrames ? 3 : places),
    );
  };
  if (time !== before.time) write("time", "frame", time);
  if (end !== before.end) write("end", "end_frame", end === time ? undefined : end);
  adjust(place, event);
}

// A window keeps its length, and goes round the loop if it must.
export function movedTo({ time, end }: Span, to: number, { duration }: ClipOutline): Span {
  if (end === undefined) return { time: to };
  const later = to + (end < time ? end + duration : end) - time;
  return { time: to, end: later > duration + 10 ** -places ? later - duration : Math.min(later, duration) };
}

function firstEvent(kind: EventKind, rig: string): Value {
  if (kind === "foot") return dict({ foot: "left_down" });
  if (kind === "native") return dict({ native: "AE_FOOTSTEP", payload: dict({ Foot: "left" }) });
  return dict({ [kind]: (kind === "cue" && keysAt(fileValue(rig), "cues")[0]) || "event" });
}

// It is like the track's last one.
export function addEvent(track: Place, time: number, kind: EventKind = "cue"): Place {
  const like = dictAt(listAt(valueAt(track), "events").at(-1) ?? firstEvent(kind, track.file));
  const says = [...like].filter(([key]) => key in eventKinds || key === "payload");
  const event = new Map<string, Value>([["time", rounded(time, places)], ...says]);
  if (event.has("foot") && at(valueAt(track), "events", 0))
    event.set("foot", textAt(like, "foot") === "left_down" ? "right_down" : "left_down");
  return append(inside(track, "events"), event);
}

export function addTrack(clip: Place, kind: EventKind, time: number): Place {
  const names = listAt(valueAt(clip), "tracks").map((track) => textAt(track, "name"));
  const track = inside(clip, "tracks", names.length);
  step(() => {
    change(track, dict({ name: unusedName(kind === "foot" ? "feet" : `${kind}s`, names) }));
    addEvent(track, time, kind);
  });
  return inside(track, "events", 0);
}

// A clip has one at most.
export function setSync(clip: Place, index: number, isSync: boolean): void {
  step(() =>
    listAt(valueAt(clip), "tracks").forEach((_, i) =>
      change(inside(clip, "tracks", i, "sync"), (isSync && i === index) || undefined),
    ),
  );
}
