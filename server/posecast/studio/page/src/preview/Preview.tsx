// The preview panel: the 3D view of the character, the buttons for its overlays, and the playback controls.
import { useEffect, useMemo, useRef, useState } from "react";
import { labelOfKey } from "../graph/tree";
import { weightsOf } from "../masks/weights";
import { useChecks } from "../project/checks";
import { useValue } from "../project/documents";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import type { Overlays } from "./character";
import { PreviewScene } from "./scene";
import { useShown } from "./shown";
import { ClipTransport, GraphTransport } from "./Transport";

// Returns each joint's weight in the chosen mask while the Masks tab is open, and undefined otherwise.
function useMaskWeights(): number[] | undefined {
  const location = useView(({ tab, mask }) => (tab === "masks" ? mask : undefined));
  const mask = useValue(location ?? { file: "", path: [] });
  const joints = useShown(({ model }) => model?.joints);
  return useMemo(() => mask && joints && weightsOf(mask, joints), [mask, joints]) || undefined;
}

// The preview panel, which owns the 3D scene and redraws it whenever the current frame changes.
export function Preview() {
  const tab = useView((view) => view.tab);
  const isStale = useChecks(({ problems }) => problems.some(({ isError }) => isError));
  const canvas = useRef<HTMLCanvasElement>(null);
  const [scene, setScene] = useState<PreviewScene | "unavailable">();
  const [overlays, setOverlays] = useState<Overlays>({
    mesh: true,
    skeleton: false,
    hitboxes: false,
    sockets: false,
    path: true,
  });
  const mask = useMaskWeights();

  useEffect(() => {
    try {
      const made = new PreviewScene(canvas.current as HTMLCanvasElement);
      setScene(made);
      return () => made.release();
    } catch {
      setScene("unavailable");
    }
  }, []);
  useEffect(() => {
    if (!(scene instanceof PreviewScene)) return;
    const draw = (): void => scene.show({ ...useShown.getState(), overlays, mask });
    draw();
    return useShown.subscribe(draw);
  }, [scene, overlays, mask]);

  return (
    <section className="preview" aria-label="Preview">
      <div className="view">
        <canvas ref={canvas} />
        <div className="overlays">
          {(Object.keys(overlays) as (keyof Overlays)[]).map((key) => (
            <Button key={key} isOn={overlays[key]} run={() => setOverlays({ ...overlays, [key]: !overlays[key] })}>
              {key === "path" ? "Root path" : labelOfKey(key)}
            </Button>
          ))}
        </div>
        {scene === "unavailable" && <p className="caption">This browser has no WebGL to draw the character with.</p>}
        {isStale && tab === "graph" && <p className="caption">Edits will show once the errors are mended.</p>}
      </div>
      {tab === "graph" && <GraphTransport />}
      {tab === "clips" && <ClipTransport />}
    </section>
  );
}
