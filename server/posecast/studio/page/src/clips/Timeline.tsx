// The timeline of one clip, on which its tracks and events are edited.
//
// Each track has a *lane*: the horizontal strip in which its events are drawn.
import { useState, type PointerEvent } from "react";
import type { ClipOutline } from "../api";
import { at, listAt, textAt, type Value } from "../json/value";
import { seekClip, usePlayer } from "../preview/player";
import { useProblems } from "../project/checks";
import { parentOf, change, childOf, sameLocation, useValue, type JsonLocation } from "../project/documents";
import { select, useView } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { drag } from "../widgets/drag";
import { NameInput } from "../widgets/inputs";
import { MenuButton } from "../widgets/Menu";
import { classes, Messages, rounded, severityOf } from "../widgets/parts";
import {
  addEvent,
  addTrack,
  eventKinds,
  kindOfEvent,
  movedTo,
  setSpan,
  setSync,
  snapped,
  spanOf,
  type EventKind,
  type Span,
} from "./events";

// The parts of a mouse or pointer event that decide which time it points at.
interface PointerPosition {
  clientX: number;
  ctrlKey: boolean;
  metaKey: boolean;
}

// Returns a time as a CSS percentage of the clip's length.
const percent = (time: number, clip: ClipOutline): string => `${(100 * time) / (clip.duration || 1)}%`;
// Returns the playhead's time in seconds, snapped to a frame of `clip`.
const playhead = (clip: ClipOutline): number => snapped(usePlayer.getState().clipTime, clip, false);

// Returns functions that turn a pointer's position into a time, in the lane that contains `element`. `exact` does not
// snap. `at` adds `shift` seconds, and then snaps to a frame unless Ctrl is held.
function timeScaleOf(element: Element, clip: ClipOutline) {
  const { left, width } = (element.closest(".lane") ?? element).getBoundingClientRect();
  const exact = ({ clientX }: PointerPosition): number => ((clientX - left) / width) * clip.duration;
  return {
    exact,
    at: (event: PointerPosition, shift = 0) => snapped(exact(event) + shift, clip, event.ctrlKey || event.metaKey),
  };
}

// Draws one event, with handles to drag its start and its end. A window that wraps round the loop is drawn in two
// parts.
function EventMark({ location, event, clip }: { location: JsonLocation; event: Value; clip: ClipOutline }) {
  const isSelected = useView(({ selection }) => sameLocation(selection, location));
  const problems = useProblems(location);
  const [span, kind] = [spanOf(event, clip), kindOfEvent(event)];
  const { time, end } = span;
  // Makes a pointer-down handler that drags the point at time `from`. `to` maps its new time to the event's new span.
  const dragging = (from: number, to: (time: number) => Span) => (start: PointerEvent) => {
    const timeScale = timeScaleOf(start.currentTarget, clip);
    select(location);
    seekClip(from);
    drag(start, (pointer) => {
      const now = timeScale.at(pointer, from - timeScale.exact(start));
      setSpan(location, event, to(now), clip);
      seekClip(now);
    });
  };
  const wraps = end !== undefined && end < time;
  const startHandle = (
    <i
      className="handle start"
      title="Drag its start"
      onPointerDown={dragging(time, (now) => ({ time: wraps ? now : Math.min(now, end ?? now), end }))}
    />
  );
  const endHandle = (
    <i
      className="handle end"
      title="Drag its end"
      onPointerDown={dragging(end ?? time, (now) => ({ time, end: wraps ? now : Math.max(now, time) }))}
    />
  );
  const common = {
    className: classes(
      "mark",
      kind,
      end === undefined ? "point" : "window",
      isSelected && "selected",
      severityOf(problems),
    ),
    title: `${textAt(event, kind)}: ${rounded(time, 3)}${end === undefined ? "" : ` to ${rounded(end, 3)}`} s`,
    onPointerDown: dragging(time, (now) => movedTo(span, now, clip)),
  };
  const width = end === undefined ? undefined : percent((wraps ? clip.duration : end) - time, clip);
  return (
    <>
      <div {...common} style={{ left: percent(time, clip), width }}>
        {end !== undefined && startHandle}
        <span>{textAt(event, kind)}</span>
        {!wraps && endHandle}
      </div>
      {wraps && (
        <div {...common} style={{ left: 0, width: percent(end, clip) }}>
          {endHandle}
        </div>
      )}
    </>
  );
}

// Draws one track: its name and buttons, and the lane that holds its events.
function Track({ location, index, clip }: { location: JsonLocation; index: number; clip: ClipOutline }) {
  const track = useValue(location);
  const [name, isSync, isDisabled] = [
    textAt(track, "name"),
    at(track, "sync") === true,
    at(track, "disabled") === true,
  ];
  return (
    <div className={classes("track", isDisabled && "disabled")} role="group" aria-label={`Track ${name}`}>
      <div className="head">
        <NameInput
          label="Track's name"
          placeholder="unnamed"
          text={name}
          onName={(to) => change(childOf(location, "name"), to || undefined)}
        />
        <Button
          isOn={isSync}
          hint="Blends keep these events in step"
          run={() => setSync(parentOf(location, 2), index, !isSync)}
        >
          Sync
        </Button>
        <Button
          isOn={isDisabled}
          hint="Kept in the file, and ignored"
          run={() => change(childOf(location, "disabled"), !isDisabled || undefined)}
        >
          Off
        </Button>
        <Button
          icon="add"
          label="Add an event at the playhead"
          run={() => select(addEvent(location, playhead(clip)))}
        />
        <Button icon="remove" label="Delete the track" run={() => change(location, undefined)} />
      </div>
      <div
        className="lane"
        onPointerDown={() => select(undefined)}
        onDoubleClick={(event) =>
          event.target === event.currentTarget &&
          select(addEvent(location, timeScaleOf(event.currentTarget, clip).at(event)))
        }
      >
        {listAt(track, "events").map((event, i) => (
          <EventMark key={i} location={childOf(location, "events", i)} event={event} clip={clip} />
        ))}
      </div>
    </div>
  );
}

// Draws the vertical line that marks the clip's current time.
function Playhead({ clip }: { clip: ClipOutline }) {
  const time = usePlayer(({ clipTime }) => Math.min(clipTime, clip.duration));
  return <div className="playhead" style={{ left: percent(time, clip) }} />;
}

// Draws the frame numbers, with lines that run down over all the tracks. Dragging on it moves the playhead.
function Ruler({ clip, zoom }: { clip: ClipOutline; zoom: number }) {
  const frames = clip.duration * clip.frameRate;
  // Returns a round number of frames between marks, such that at most `most` marks are in view.
  const every = (most: number): number => {
    const least = Math.max(frames / (most * zoom), 1);
    return (
      ([1, 2, 5].find((each) => each * 10 ** Math.floor(Math.log10(least)) >= least) ?? 10) *
      10 ** Math.floor(Math.log10(least))
    );
  };
  const labelled = every(16);
  const lined = frames / zoom <= 120 ? 1 : labelled;
  const scrub = (start: PointerEvent): void => {
    const timeScale = timeScaleOf(start.currentTarget, clip);
    seekClip(timeScale.at(start));
    drag(start, (pointer) => seekClip(timeScale.at(pointer)));
  };
  return (
    <div className="track ruler">
      <div className="head hint">Frames, at {rounded(clip.frameRate, 2)} a second</div>
      <div className="lane" aria-label="Ruler" onPointerDown={scrub}>
        {Array.from({ length: Math.floor(frames / lined + 0.01) + 1 }, (_, i) => i * lined).map((frame) => (
          <div
            key={frame}
            className={classes("line", frame % labelled === 0 && "major")}
            style={{ left: percent(frame / clip.frameRate, clip) }}
          >
            {frame % labelled === 0 && frame}
          </div>
        ))}
        <Playhead clip={clip} />
      </div>
    </div>
  );
}

// Shows a clip's tracks. `location` is the clip's entry in its rig file, which need not exist yet.
export function Timeline({ location, clip }: { location: JsonLocation; clip: ClipOutline }) {
  const tracks = listAt(useValue(location), "tracks");
  const problems = useProblems(location);
  const [zoom, setZoom] = useState(1);
  const kinds = () =>
    (Object.keys(eventKinds) as EventKind[]).map((kind) => ({
      label: `${eventKinds[kind]} track`,
      run: () => select(addTrack(location, kind, playhead(clip))),
    }));
  return (
    <div className="timeline">
      <div className="tools">
        <h2>{clip.name}</h2>
        <span className="hint grow">
          Double-click a track to add an event. Drag its end to make a window. Ctrl does not snap.
        </span>
        <input
          type="range"
          aria-label="Zoom"
          title="Zoom"
          min={1}
          max={16}
          step={0.5}
          value={zoom}
          onChange={(event) => setZoom(Number(event.target.value))}
        />
        <MenuButton items={kinds}>
          <Icon name="add" />
          Add track
        </MenuButton>
      </div>
      <div className="scroller">
        <div className="tracks" style={{ width: `${100 * zoom}%` }}>
          <Ruler clip={clip} zoom={zoom} />
          {tracks.map((_, i) => (
            <Track key={i} location={childOf(location, "tracks", i)} index={i} clip={clip} />
          ))}
        </div>
      </div>
      <Messages problems={problems} />
    </div>
  );
}
