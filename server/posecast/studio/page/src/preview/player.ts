// The clocks of the preview and of the clip timeline, and the loop that asks the runtime for frames.
import { create } from "zustand";
import { call, CallError, type ClipOutline, type Setting } from "../api";
import { lookAtServer } from "../live/live";
import { useChecks } from "../project/checks";
import { complain, useView, type Tab } from "../view";
import { clamped } from "../widgets/parts";
import { show, useShown } from "./shown";

const mostTicks = 36_000; // As in studio/preview.h.
const longestStep = 0.25; // Seconds. A tab that was hidden goes on from where it was.

export const usePlayer = create(() => ({
  isPlaying: true,
  speed: 1,
  tickRate: 30,
  tick: 0,
  end: 0, // The furthest that has been played since the last input.
  held: new Map<string, Setting>(), // What has been set, until a frame shows it.
  isClipPlaying: false,
  clipTime: 0,
}));

let unsent = new Map<string, Setting>();
let setAt = 0;
let restarts = false;

export function openClip(): ClipOutline | undefined {
  const { file, clip } = useView.getState();
  const clips = useChecks.getState().rigs.get(file)?.clips;
  return clips?.find(({ name }) => name === clip) ?? clips?.[0];
}

// While it is paused, the tick that is shown runs again with the new value.
export function setParameter(name: string, value: Setting): void {
  const { isPlaying, tick, held } = usePlayer.getState();
  unsent.set(name, value);
  setAt = Math.ceil(tick) + (isPlaying ? 1 : 0);
  usePlayer.setState({ held: new Map(held).set(name, value), end: tick });
}

export function seek(tick: number): void {
  usePlayer.setState(({ end }) => ({
    isPlaying: false,
    tick: clamped(tick, 0, mostTicks),
    end: Math.max(end, tick),
    held: new Map(),
  }));
}

export function seekClip(time: number): void {
  usePlayer.setState({ isClipPlaying: false, clipTime: clamped(time, 0, openClip()?.duration ?? 0) });
}

// The parameters stay as they are, unless it is for another graph.
export function restart(keepsParameters = true): void {
  unsent = new Map(keepsParameters ? Object.entries(useShown.getState().frame?.logic?.parameters ?? {}) : []);
  const types = useChecks.getState().types.get(useView.getState().file) ?? {};
  for (const [name, type] of Object.entries(types)) if (type === "trigger") unsent.delete(name);
  [setAt, restarts] = [0, true];
  usePlayer.setState({ tick: 0, end: 0, held: new Map() });
}

async function showPreview(seconds: number): Promise<void> {
  const { isPlaying, speed, tickRate, end, held, tick: before } = usePlayer.getState();
  const tick = before + (isPlaying ? seconds * speed * tickRate : 0);
  if (tick > mostTicks) return restart();
  usePlayer.setState({ tick, end: Math.max(end, tick) });
  const request = {
    tick,
    tickRate,
    variation: useView.getState().variation,
    restart: restarts,
    set: Object.fromEntries(unsent),
    setAt,
  };
  [unsent, restarts] = [new Map<string, Setting>(), false];
  const frame = await call("frame", request);
  await show(frame, () => call("model", { rig: frame.rig }));
  if (held.size > 0 && unsent.size === 0 && Math.ceil(tick) >= setAt) usePlayer.setState({ held: new Map() });
}

async function showClip(seconds: number): Promise<void> {
  const { isClipPlaying, speed, clipTime } = usePlayer.getState();
  const clip = openClip();
  const time = isClipPlaying && clip?.duration ? (clipTime + seconds * speed) % clip.duration : clipTime;
  usePlayer.setState({ clipTime: time });
  const frame = await call("sample", { clip: useView.getState().tab === "clips" ? (clip?.name ?? "") : "", time });
  await show(frame, () => call("model", { rig: frame.rig }));
}

function stopFor(error: unknown): void {
  complain(error);
  usePlayer.setState({ isPlaying: false, isClipPlaying: false });
}

// All that a paused picture depends on.
function pictureInputs(): string {
  const { tick, tickRate, clipTime } = usePlayer.getState();
  const { tab, clip, variation } = useView.getState();
  return JSON.stringify([tick, tickRate, clipTime, tab, clip, variation, useChecks.getState().revision]);
}

function isMoving(tab: Tab): boolean {
  const { isPlaying, isClipPlaying } = usePlayer.getState();
  return tab === "graph" ? isPlaying || restarts || unsent.size > 0 : tab === "clips" && isClipPlaying;
}

// One frame is asked for at a time, and none while nothing changes.
export async function keepPlaying(): Promise<never> {
  let [shownFor, last] = ["", performance.now()];
  useView.subscribe((now, before) => now.file !== before.file && restart(false));
  for (;;) {
    const now = await new Promise<number>(requestAnimationFrame);
    const seconds = clamped((now - last) / 1000, 0, longestStep);
    last = now;
    const { tab, file } = useView.getState();
    if (tab === "live") {
      shownFor = "";
      lookAtServer();
    } else if (useChecks.getState().previewed === file && (isMoving(tab) || shownFor !== pictureInputs())) {
      shownFor = pictureInputs();
      await (tab === "graph" ? showPreview : showClip)(seconds).catch((error: unknown) => {
        // The rig changed between a frame and its model, and the next frame is of the new one.
        if (error instanceof CallError && error.status === 404) shownFor = "";
        else stopFor(error);
      });
    }
  }
}
