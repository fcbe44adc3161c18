// The Layers panel, which lists each layer of the graph with its current weight.
import { wholePercent, Progress } from "../canvas/indicators";
import { recordsIn } from "../graph/names";
import { crumbsInside, reveal, showBreadcrumbs } from "../graph/navigation";
import { kindOf, newElement } from "../graph/tree";
import { withUniqueNames } from "../graph/wiring";
import { dict, listAt, pointerOf, put, textAt } from "../json/value";
import { useLogic } from "../preview/shown";
import {
  append,
  change,
  childOf,
  rootOf,
  sameLocation,
  shapeOf,
  asUndoStep,
  useValue,
  valueAt,
  type JsonLocation,
} from "../project/documents";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { classes, Panel } from "../widgets/parts";

// Navigates to the diagram that contains `pose`, or into `pose` if it has a diagram of its own, as a machine does. Then
// it selects `selection`.
function open(pose: JsonLocation, selection?: JsonLocation): void {
  reveal(pose);
  const { breadcrumbs } = useView.getState();
  showBreadcrumbs([...breadcrumbs, ...crumbsInside(pose, breadcrumbs.at(-1)?.scope ?? "")], selection);
}

// Shows one row of the panel: a layer's name, mask and current weight. Without `layer`, the row is for the base pose.
function Row({ name, pose, layer }: { name: string; pose: JsonLocation; layer?: JsonLocation }) {
  const isShown = useView(
    ({ breadcrumbs, selection }) =>
      sameLocation(selection, layer) || breadcrumbs.some((crumb) => sameLocation(crumb, pose)),
  );
  const scope = useView(({ breadcrumbs }) => breadcrumbs.find(({ file }) => file === pose.file)?.scope);
  const weight = useLogic((logic) =>
    wholePercent(logic?.nodes.find((node) => node.scope === scope && node.pointer === pointerOf(pose.path))?.weight),
  );
  const fields = layer && valueAt(layer);
  return (
    <button className={classes("item", isShown && "selected")} onClick={() => open(pose, layer)}>
      <span className="grow">{name}</span>
      <small>
        {[textAt(fields, "mask", "name"), valueAt(childOf(layer ?? pose, "additive")) && "additive"]
          .filter(Boolean)
          .join(", ")}
      </small>
      <Progress percent={weight} />
    </button>
  );
}

// Adds a layer on top of the graph's root node. If that is not a `layers` node yet, it becomes the base of a new one.
function addLayer(file: string): void {
  const root = childOf(rootOf(file), "pose");
  const list = childOf(root, "layers", "layers");
  asUndoStep(() => {
    if (kindOf(valueAt(root)) !== "layers") {
      change(root, dict({ layers: dict({ base: valueAt(root) }) }));
      showBreadcrumbs(
        useView
          .getState()
          .breadcrumbs.slice(0, useView.getState().breadcrumbs.findIndex((crumb) => crumb.file === file) + 1),
      );
    }
    const layer = newElement(listAt(valueAt(list)), shapeOf(childOf(list, 0)));
    const machine = dict({
      machine: dict({ name: textAt(layer, "name"), initial: "off", states: dict({ off: dict() }) }),
    });
    const added = append(list, put(layer, ["pose"], withUniqueNames(machine, file)) ?? layer);
    open(childOf(added, "pose"), added);
  });
}

// Lists the base and the layers of every `layers` node in `file`, with a button that adds a layer.
export function Layers({ file }: { file: string }) {
  useValue(rootOf(file));
  return (
    <Panel title="Layers" action={<Button icon="add" label="Add a layer" run={() => addLayer(file)} />}>
      {recordsIn(childOf(rootOf(file), "pose"), "LayersNode").map((stack) => (
        <div key={pointerOf(stack.path)}>
          <Row name="base" pose={childOf(stack, "base")} />
          {listAt(valueAt(stack), "layers").map((layer, i) => {
            const location = childOf(stack, "layers", i);
            return (
              <Row
                key={i}
                name={textAt(layer, "name") || `layer ${i + 1}`}
                pose={childOf(location, "pose")}
                layer={location}
              />
            );
          })}
        </div>
      ))}
    </Panel>
  );
}
