// Keeps the clocks of the graph's preview and of the clip timeline, and runs the loop that asks the runtime for frames.
import { create } from "zustand";
import { call, CallError, type ClipOutline, type ParameterValue } from "../api";
import { useChecks } from "../project/checks";
import { showError, useView, type Tab } from "../project/view";
import { clamped } from "../widgets/parts";
import { show, useShown } from "./shown";

const maxTicks = 36_000; // Must match Preview::kMaxTicks in studio/preview.h.
const maxFrameSeconds = 0.25; // The longest time step, so that a hidden browser tab resumes where it left off.

// Holds the playback state of the graph's preview and of the clip timeline.
export const usePlayer = create(() => ({
  isPlaying: true,
  speed: 1,
  tickRate: 30,
  tick: 0,
  end: 0, // The furthest tick that has been played since a parameter was last set.
  held: new Map<string, ParameterValue>(), // Values just set by the user, displayed until a frame confirms them.
  isClipPlaying: false,
  clipTime: 0,
}));

// What the next request will send: the parameter changes, the tick that they apply on, and whether to restart.
let unsent = new Map<string, ParameterValue>();
let setAt = 0;
let restarts = false;

// Returns the clip that is chosen on the Clips tab, or else the rig's first clip.
export function openClip(): ClipOutline | undefined {
  const { file, clip } = useView.getState();
  const clips = useChecks.getState().rigs.get(file)?.clips;
  return clips?.find(({ name }) => name === clip) ?? clips?.[0];
}

// Sets a parameter on the preview's next tick. While the preview is paused, the tick that is shown runs again with the
// new value.
export function setParameter(name: string, value: ParameterValue): void {
  const { isPlaying, tick, held } = usePlayer.getState();
  unsent.set(name, value);
  setAt = Math.ceil(tick) + (isPlaying ? 1 : 0);
  usePlayer.setState({ held: new Map(held).set(name, value), end: tick });
}

// Pauses the graph's preview at a tick.
export function seek(tick: number): void {
  usePlayer.setState(({ end }) => ({
    isPlaying: false,
    tick: clamped(tick, 0, maxTicks),
    end: Math.max(end, tick),
    held: new Map(),
  }));
}

// Pauses the clip at a time, in seconds.
export function seekClip(time: number): void {
  usePlayer.setState({ isClipPlaying: false, clipTime: clamped(time, 0, openClip()?.duration ?? 0) });
}

// Starts the preview again from tick 0. If `keepsParameters`, every parameter but the triggers starts with its present
// value.
export function restart(keepsParameters = true): void {
  unsent = new Map(keepsParameters ? Object.entries(useShown.getState().frame?.logic?.parameters ?? {}) : []);
  const types = useChecks.getState().types.get(useView.getState().file) ?? {};
  for (const [name, type] of Object.entries(types)) if (type === "trigger") unsent.delete(name);
  [setAt, restarts] = [0, true];
  usePlayer.setState({ tick: 0, end: 0, held: new Map() });
}

// Advances the graph's preview by `seconds` if it is playing, and fetches and shows its frame.
async function showPreview(seconds: number): Promise<void> {
  const { isPlaying, speed, tickRate, end, held, tick: before } = usePlayer.getState();
  const tick = before + (isPlaying ? seconds * speed * tickRate : 0);
  if (tick > maxTicks) return restart();
  usePlayer.setState({ tick, end: Math.max(end, tick) });
  const request = {
    tick,
    tickRate,
    variation: useView.getState().variation,
    restart: restarts,
    set: Object.fromEntries(unsent),
    setAt,
  };
  [unsent, restarts] = [new Map<string, ParameterValue>(), false];
  const frame = await call("frame", request);
  await show(frame, () => call("model", { rig: frame.rig }));
  if (held.size > 0 && unsent.size === 0 && Math.ceil(tick) >= setAt) usePlayer.setState({ held: new Map() });
}

// Advances the clip by `seconds` if it is playing, and fetches and shows its frame. The Masks tab gets the rest pose.
async function showClip(seconds: number): Promise<void> {
  const { isClipPlaying, speed, clipTime } = usePlayer.getState();
  const clip = openClip();
  const time = isClipPlaying && clip?.duration ? (clipTime + seconds * speed) % clip.duration : clipTime;
  usePlayer.setState({ clipTime: time });
  const frame = await call("sample", { clip: useView.getState().tab === "clips" ? (clip?.name ?? "") : "", time });
  await show(frame, () => call("model", { rig: frame.rig }));
}

function pauseOnError(error: unknown): void {
  showError(error);
  usePlayer.setState({ isPlaying: false, isClipPlaying: false });
}

// Returns a cache key that changes whenever a paused preview needs a new frame.
function frameInputs(): string {
  const { tick, tickRate, clipTime } = usePlayer.getState();
  const { tab, clip, variation } = useView.getState();
  return JSON.stringify([tick, tickRate, clipTime, tab, clip, variation, useChecks.getState().revision]);
}

// Returns whether `tab` needs a new frame even if frameInputs() is unchanged: it is playing, or has changes to send.
function isMoving(tab: Tab): boolean {
  const { isPlaying, isClipPlaying } = usePlayer.getState();
  return tab === "graph" ? isPlaying || restarts || unsent.size > 0 : tab === "clips" && isClipPlaying;
}

// Runs the loop that fetches frames, for as long as the page is open. It asks for one frame at a time, and for none
// while nothing changes. On the Live tab it calls `pollServer` instead.
export async function keepPlaying(pollServer: () => void): Promise<never> {
  let [shownFor, last] = ["", performance.now()];
  useView.subscribe((now, before) => now.file !== before.file && restart(false));
  for (;;) {
    const now = await new Promise<number>(requestAnimationFrame);
    const seconds = clamped((now - last) / 1000, 0, maxFrameSeconds);
    last = now;
    const { tab, file } = useView.getState();
    if (tab === "live") {
      shownFor = "";
      pollServer();
    } else if (useChecks.getState().previewed === file && (isMoving(tab) || shownFor !== frameInputs())) {
      shownFor = frameInputs();
      await (tab === "graph" ? showPreview : showClip)(seconds).catch((error: unknown) => {
        // A 404 means that the rig changed between the frame and the request for its model. The next frame will have
        // the new rig.
        if (error instanceof CallError && error.status === 404) shownFor = "";
        else pauseOnError(error);
      });
    }
  }
}
