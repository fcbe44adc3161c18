// The middle of the Graph and Live tabs: the breadcrumbs, the canvas's tools, and a node canvas or a state canvas.
//
// A *node canvas* is the diagram of a tree of pose nodes, and a *state canvas* is that of a state machine. The
// breadcrumbs are the chain of nested canvases that the user has opened.
import { ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { paste } from "../graph/actions";
import { canvasLocation, dropPositions, machineKey, poseKey } from "../graph/layout";
import { showBreadcrumbs } from "../graph/navigation";
import { machineName } from "../graph/tree";
import { pointerOf } from "../json/value";
import { useDocuments, useValue } from "../project/documents";
import { useView, type Breadcrumb } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { MenuButton } from "../widgets/Menu";
import { useShortcuts } from "../widgets/shortcuts";
import { PoseCanvas, freePosition } from "./PoseCanvas";
import { StateCanvas } from "./StateCanvas";
import { addMenuAt, fitOptions } from "./Surface";

// One breadcrumb, as a button that navigates back to its canvas.
function BreadcrumbButton({ crumb, isLast, open }: { crumb: Breadcrumb; isLast: boolean; open: () => void }) {
  const node = useValue(crumb);
  return (
    <button title={crumb.file} aria-current={isLast} onClick={open}>
      {crumb.kind === "machine" ? machineName(node) : crumb.label}
    </button>
  );
}

// The toolbar above the canvas: the breadcrumbs, a button that restores the automatic layout, and the Add menu. `crumb`
// is the breadcrumb of the canvas that is shown.
function Tools({ breadcrumbs, crumb }: { breadcrumbs: Breadcrumb[]; crumb: Breadcrumb }) {
  const { getNodes, fitView } = useReactFlow();
  useValue(crumb); // Renders again when the machine is renamed, since its name is in the canvas's key.
  const key = crumb.kind === "machine" ? machineKey(crumb) : poseKey(crumb);
  const isArranged = useValue(canvasLocation(crumb.file, key)) !== undefined;
  useShortcuts({ "Ctrl+v": () => paste(freePosition(getNodes())), f: () => void fitView(fitOptions) });
  return (
    <div className="tools">
      <nav className="crumbs grow" aria-label="Breadcrumbs">
        {breadcrumbs.map((each, i) => (
          <BreadcrumbButton
            key={i}
            crumb={each}
            isLast={each === crumb}
            open={() => showBreadcrumbs(breadcrumbs.slice(0, i + 1))}
          />
        ))}
      </nav>
      <Button isDisabled={!isArranged} hint="Lay it out automatically" run={() => dropPositions(crumb.file, key)}>
        Tidy
      </Button>
      <MenuButton items={() => addMenuAt(freePosition(getNodes()))}>
        <Icon name="add" />
        {crumb.kind === "machine" ? "Add state" : "Add node"}
      </MenuButton>
    </div>
  );
}

// Shows the canvas of the last breadcrumb.
export function Canvas() {
  const breadcrumbs = useView((view) => view.breadcrumbs);
  const crumb = breadcrumbs.at(-1);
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
      <Tools breadcrumbs={breadcrumbs} crumb={crumb} />
      <div className="canvas">
        {crumb.kind === "machine" ? <StateCanvas crumb={crumb} /> : <PoseCanvas crumb={crumb} />}
      </div>
    </ReactFlowProvider>
  );
}
