import { ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { paste } from "../graph/actions";
import { canvasPlace, dropPositions, machineKey, poseKey } from "../graph/layout";
import { showTrail, type Crumb } from "../graph/trail";
import { machineName } from "../graph/tree";
import { pointerOf } from "../json/value";
import { useDocuments, useValue } from "../project/documents";
import { useShortcuts } from "../frame/shortcuts";
import { useView } from "../view";
import { Button, Icon } from "../widgets/buttons";
import { MenuButton } from "../widgets/Menu";
import { PoseCanvas, spareSpot } from "./PoseCanvas";
import { StateCanvas } from "./StateCanvas";
import { additionsAt, fitting } from "./Surface";

function Breadcrumb({ crumb, isLast, open }: { crumb: Crumb; isLast: boolean; open: () => void }) {
  const node = useValue(crumb);
  return (
    <button title={crumb.file} aria-current={isLast} onClick={open}>
      {crumb.kind === "machine" ? machineName(node) : crumb.label}
    </button>
  );
}

function Tools({ trail, crumb }: { trail: Crumb[]; crumb: Crumb }) {
  const { getNodes, fitView } = useReactFlow();
  useValue(crumb); // A machine's key has its name.
  const key = crumb.kind === "machine" ? machineKey(crumb) : poseKey(crumb);
  const isArranged = useValue(canvasPlace(crumb.file, key)) !== undefined;
  useShortcuts({ "Ctrl+v": () => paste(spareSpot(getNodes())), f: () => void fitView(fitting) });
  return (
    <div className="tools">
      <nav className="crumbs grow" aria-label="Breadcrumbs">
        {trail.map((each, i) => (
          <Breadcrumb key={i} crumb={each} isLast={each === crumb} open={() => showTrail(trail.slice(0, i + 1))} />
        ))}
      </nav>
      <Button isDisabled={!isArranged} hint="Lay it out automatically" run={() => dropPositions(crumb.file, key)}>
        Tidy
      </Button>
      <MenuButton items={() => additionsAt(spareSpot(getNodes()))}>
        <Icon name="add" />
        {crumb.kind === "machine" ? "Add state" : "Add node"}
      </MenuButton>
    </div>
  );
}

export function Canvas() {
  const trail = useView((view) => view.trail);
  const crumb = trail.at(-1);
  const error = useDocuments(({ documents }) => documents.get(crumb?.file ?? "")?.error);
  if (!crumb) return <p className="empty">Open a graph to see it here.</p>;
  if (error !== undefined)
    return (
      <p className="empty">
        {crumb.file} cannot be shown until it is mended in a text editor: {error}
      </p>
    );
  return (
    <ReactFlowProvider key={`${crumb.kind} ${crumb.file} ${pointerOf(crumb.path)}`}>
      <Tools trail={trail} crumb={crumb} />
      <div className="canvas">
        {crumb.kind === "machine" ? <StateCanvas crumb={crumb} /> : <PoseCanvas crumb={crumb} />}
      </div>
    </ReactFlowProvider>
  );
}
