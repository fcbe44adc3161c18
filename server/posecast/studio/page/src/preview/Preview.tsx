import { useEffect, useMemo, useRef, useState } from "react";
import { weightsOf } from "../masks/weights";
import { useChecks } from "../project/checks";
import { useValue } from "../project/documents";
import { useView } from "../view";
import { Button } from "../widgets/buttons";
import { wordsOf } from "../graph/tree";
import type { Overlays } from "./figure";
import { useShown } from "./shown";
import { Stage } from "./stage";
import { ClipTransport, GraphTransport } from "./Transport";

function useMaskWeights(): number[] | undefined {
  const place = useView(({ tab, mask }) => (tab === "masks" ? mask : undefined));
  const mask = useValue(place ?? { file: "", path: [] });
  const joints = useShown(({ model }) => model?.joints);
  return useMemo(() => mask && joints && weightsOf(mask, joints), [mask, joints]) || undefined;
}

export function Preview() {
  const tab = useView((view) => view.tab);
  const isStale = useChecks(({ problems }) => problems.some(({ isError }) => isError));
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage | "unavailable">();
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
      const made = new Stage(canvas.current as HTMLCanvasElement);
      setStage(made);
      return () => made.release();
    } catch {
      setStage("unavailable");
    }
  }, []);
  useEffect(() => {
    if (!(stage instanceof Stage)) return;
    const draw = (): void => stage.show({ ...useShown.getState(), overlays, mask });
    draw();
    return useShown.subscribe(draw);
  }, [stage, overlays, mask]);

  return (
    <section className="preview" aria-label="Preview">
      <div className="view">
        <canvas ref={canvas} />
        <div className="overlays">
          {(Object.keys(overlays) as (keyof Overlays)[]).map((key) => (
            <Button key={key} isOn={overlays[key]} run={() => setOverlays({ ...overlays, [key]: !overlays[key] })}>
              {key === "path" ? "Root path" : wordsOf(key)}
            </Button>
          ))}
        </div>
        {stage === "unavailable" && <p className="caption">This browser has no WebGL to draw the character with.</p>}
        {isStale && tab === "graph" && <p className="caption">Edits will show once the errors are mended.</p>}
      </div>
      {tab === "graph" && <GraphTransport />}
      {tab === "clips" && <ClipTransport />}
    </section>
  );
}
