import { nodeIds } from "../graph/names";
import { isNode, kindOf, kinds, plainName, poseKeyIn, titleOf } from "../graph/tree";
import { dict, textAt, unusedName } from "../json/value";
import { change, inside, step, useValue, type Place } from "../project/documents";
import { useView } from "../view";
import { Button } from "../widgets/buttons";
import { BlendSpace } from "./BlendSpace";
import { Form } from "./Form";

function Override({ place, variation }: { place: Place; variation: string }) {
  const node = useValue(place);
  const id = textAt(node, "id") || unusedName(plainName(titleOf(node)), nodeIds(place.file));
  const entry = { file: place.file, path: ["variations", variation, "nodes", id] };
  const isThere = useValue(entry) !== undefined;
  const add = (): void =>
    step(() => {
      change(inside(place, "id"), id);
      change(entry, dict({ [kindOf(node)]: dict() }));
    });
  return (
    <div className="block override" role="group" aria-label={`In ${variation}`}>
      <header>
        <b className="grow">In {variation}</b>
        {isThere ? <Button run={() => change(entry, undefined)}>Revert</Button> : <Button run={add}>Override</Button>}
      </header>
      {isThere && (
        <Form
          place={inside(entry, kindOf(node))}
          shows={(_, shape) => !isNode(shape) && !poseKeyIn(shape) && shape.kind !== "map"}
        />
      )}
    </div>
  );
}

export function NodeForm({ place }: { place: Place }) {
  const kind = kindOf(useValue(place));
  const variation = useView((view) => (view.file === place.file ? view.variation : ""));
  return (
    <>
      {variation && kind && <Override place={place} variation={variation} />}
      {(kind === "blend_1d" || kind === "blend_2d") && (
        <BlendSpace place={inside(place, kind)} isFlat={kind === "blend_1d"} />
      )}
      {kind && <Form place={inside(place, kind)} />}
      <hr />
      <Form place={place} shows={(key) => !kinds.includes(key)} />
    </>
  );
}
