// The inspector's form for a node.
import { nodeIds } from "../graph/names";
import { isNode, kindOf, nodeKinds, snakeCase, poseKeyIn, titleOf } from "../graph/tree";
import { dict, textAt, unusedName } from "../json/value";
import { change, childOf, asUndoStep, useValue, type JsonLocation } from "../project/documents";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { BlendSpace } from "./BlendSpace";
import { Form } from "./Form";

// Edits the changes that a variation makes to a node. Overriding a node that has no id gives it one.
function Override({ location, variation }: { location: JsonLocation; variation: string }) {
  const node = useValue(location);
  const id = textAt(node, "id") || unusedName(snakeCase(titleOf(node)), nodeIds(location.file));
  const entry = { file: location.file, path: ["variations", variation, "nodes", id] };
  const isThere = useValue(entry) !== undefined;
  const add = (): void =>
    asUndoStep(() => {
      change(childOf(location, "id"), id);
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
          location={childOf(entry, kindOf(node))}
          shows={(_, shape) => !isNode(shape) && !poseKeyIn(shape) && shape.kind !== "map"}
        />
      )}
    </div>
  );
}

// Edits a node. From the top, it shows the selected variation's overrides, a chart if the node is a blend, the fields
// of the node's kind, and the fields that all nodes share.
export function NodeForm({ location }: { location: JsonLocation }) {
  const kind = kindOf(useValue(location));
  const variation = useView((view) => (view.file === location.file ? view.variation : ""));
  return (
    <>
      {variation && kind && <Override location={location} variation={variation} />}
      {(kind === "blend_1d" || kind === "blend_2d") && (
        <BlendSpace location={childOf(location, kind)} is1d={kind === "blend_1d"} />
      )}
      {kind && <Form location={childOf(location, kind)} />}
      <hr />
      <Form location={location} shows={(key) => !nodeKinds.includes(key)} />
    </>
  );
}
