// The playback controls under the preview.
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { Choice } from "../widgets/inputs";
import { openClip, restart, seek, seekClip, usePlayer } from "./player";

const speeds = ["0.1×", "0.25×", "0.5×", "1×", "2×", "4×"];
const tickRates = ["10 Hz", "20 Hz", "30 Hz", "60 Hz", "120 Hz"];

// Plays or pauses the clip or the graph, whichever the tab shows. A graph pauses on a whole tick.
export function togglePlay(): void {
  const { isPlaying, isClipPlaying, tick } = usePlayer.getState();
  if (useView.getState().tab === "clips") usePlayer.setState({ isClipPlaying: !isClipPlaying });
  else if (isPlaying) seek(Math.ceil(tick));
  else usePlayer.setState({ isPlaying: true });
}

// The buttons that go back, play or pause, and go forward. `unit` is "tick" or "frame".
function Buttons({ isPlaying, unit, stepBy }: { isPlaying: boolean; unit: string; stepBy: (count: number) => void }) {
  return (
    <>
      <Button icon="previous" label={`Back one ${unit}`} run={() => stepBy(-1)} />
      <Button icon={isPlaying ? "pause" : "play"} label={isPlaying ? "Pause" : "Play"} run={togglePlay} />
      <Button icon="next" label={`On one ${unit}`} run={() => stepBy(1)} />
    </>
  );
}

// The drop-down list of playback speeds.
function Speed() {
  const speed = usePlayer((player) => player.speed);
  return (
    <Choice
      label="Speed"
      chosen={`${speed}×`}
      choices={speeds}
      onChoice={(text) => usePlayer.setState({ speed: parseFloat(text) })}
    />
  );
}

// The slider that moves through the ticks which have been played.
function Scrubber() {
  const { tick, end, tickRate } = usePlayer();
  return (
    <>
      <input
        type="range"
        aria-label="Scrub"
        min={0}
        max={Math.ceil(end)}
        value={Math.ceil(tick)}
        onChange={(event) => seek(Number(event.target.value))}
      />
      <output aria-label="Time">{(tick / tickRate).toFixed(2)} s</output>
    </>
  );
}

// The controls for playing a graph.
export function GraphTransport() {
  const isPlaying = usePlayer((player) => player.isPlaying);
  const tickRate = usePlayer((player) => player.tickRate);
  const setTickRate = (text: string): void => {
    usePlayer.setState({ tickRate: parseFloat(text) });
    restart();
  };
  return (
    <div className="transport">
      <Button icon="restart" label="Start again" run={restart} />
      <Buttons
        isPlaying={isPlaying}
        unit="tick"
        stepBy={(count) => seek(Math.ceil(usePlayer.getState().tick) + count)}
      />
      <Scrubber />
      <Speed />
      <Choice label="Tick rate" chosen={`${tickRate} Hz`} choices={tickRates} onChoice={setTickRate} />
    </div>
  );
}

// The controls for playing a single clip.
export function ClipTransport() {
  const { isClipPlaying, clipTime } = usePlayer();
  const rate = openClip()?.frameRate ?? 30;
  const frame = Math.round(clipTime * rate);
  return (
    <div className="transport centred">
      <Buttons isPlaying={isClipPlaying} unit="frame" stepBy={(count) => seekClip((frame + count) / rate)} />
      <output aria-label="Time">{clipTime.toFixed(3)} s</output>
      <output>frame {frame}</output>
      <Speed />
    </div>
  );
}
