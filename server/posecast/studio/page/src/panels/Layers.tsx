import { inPercent, Progress } from "../canvas/marks";
import { recordsIn } from "../graph/names";
import { crumbsBehind, reveal, showTrail } from "../graph/trail";
import { kindOf, newElement } from "../graph/tree";
import { distinct } from "../graph/wiring";
import { dict, listAt, pointerOf, put, textAt } from "../json/value";
import { useLogic } from "../preview/shown";
import {
  append,
  change,
  inside,
  rootOf,
  samePlace,
  shapeOf,
  step,
  useValue,
  valueAt,
  type Place,
} from "../project/documents";
import { useView } from "../view";
import { Button } from "../widgets/buttons";
import { classes, Panel } from "../widgets/parts";

// Shows the pose, and straight away its states if it is a machine.
function open(pose: Place, selection?: Place): void {
  reveal(pose);
  const { trail } = useView.getState();
  showTrail([...trail, ...crumbsBehind(pose, trail.at(-1)?.scope ?? "")], selection);
}

function Row({ name, pose, layer }: { name: string; pose: Place; layer?: Place }) {
  const isShown = useView(
    ({ trail, selection }) => samePlace(selection, layer) || trail.some((crumb) => samePlace(crumb, pose)),
  );
  const scope = useView(({ trail }) => trail.find(({ file }) => file === pose.file)?.scope);
  const weight = useLogic((logic) =>
    inPercent(logic?.nodes.find((node) => node.scope === scope && node.pointer === pointerOf(pose.path))?.weight),
  );
  const fields = layer && valueAt(layer);
  return (
    <button className={classes("item", isShown && "selected")} onClick={() => open(pose, layer)}>
      <span className="grow">{name}</span>
      <small>
        {[textAt(fields, "mask", "name"), valueAt(inside(layer ?? pose, "additive")) && "additive"]
          .filter(Boolean)
          .join(", ")}
      </small>
      <Progress percent={weight} />
    </button>
  );
}

// On top of the graph's root, which becomes the base if it has no layers yet.
function addLayer(file: string): void {
  const root = inside(rootOf(file), "pose");
  const list = inside(root, "layers", "layers");
  step(() => {
    if (kindOf(valueAt(root)) !== "layers") {
      change(root, dict({ layers: dict({ base: valueAt(root) }) }));
      showTrail(
        useView.getState().trail.slice(0, useView.getState().trail.findIndex((crumb) => crumb.file === file) + 1),
      );
    }
    const layer = newElement(listAt(valueAt(list)), shapeOf(inside(list, 0)));
    const machine = dict({
      machine: dict({ name: textAt(layer, "name"), initial: "off", states: dict({ off: dict() }) }),
    });
    const added = append(list, put(layer, ["pose"], distinct(machine, file)) ?? layer);
    open(inside(added, "pose"), added);
  });
}

export function Layers({ file }: { file: string }) {
  useValue(rootOf(file));
  return (
    <Panel title="Layers" action={<Button icon="add" label="Add a layer" run={() => addLayer(file)} />}>
      {recordsIn(inside(rootOf(file), "pose"), "LayersNode").map((stack) => (
        <div key={pointerOf(stack.path)}>
          <Row name="base" pose={inside(stack, "base")} />
          {listAt(valueAt(stack), "layers").map((layer, i) => {
            const place = inside(stack, "layers", i);
            return (
              <Row
                key={i}
                name={textAt(layer, "name") || `layer ${i + 1}`}
                pose={inside(place, "pose")}
                layer={place}
              />
            );
          })}
        </div>
      ))}
    </Panel>
  );
}
