import { Canvas } from "../canvas/Canvas";
import { ClipEditor, ClipList } from "../clips/Clips";
import { copy, remove } from "../graph/actions";
import { showTrail } from "../graph/trail";
import { editors } from "../inspector/editors";
import { Editors } from "../inspector/Form";
import { Inspector } from "../inspector/Inspector";
import { LivePanel } from "../live/LivePanel";
import { JointTree, MaskList } from "../masks/Masks";
import { GraphPanels } from "../panels/GraphPanels";
import { LiveParameters } from "../panels/Parameters";
import { Preview } from "../preview/Preview";
import { togglePlay } from "../preview/Transport";
import { about } from "../project/about";
import { useDisk } from "../project/disk";
import { redo, undo, useDocuments, type Place } from "../project/documents";
import { isGraph } from "../project/paths";
import { useView } from "../view";
import { Button } from "../widgets/buttons";
import { Menu } from "../widgets/Menu";
import { Bar, fileMenu, saveAll } from "./Bar";
import { Dock } from "./Dock";
import { Guard } from "./Guard";
import { Notices } from "./Notices";
import { useShortcuts } from "./shortcuts";
import { Splitters, usePreviewSize } from "./Splitters";

const withSelection = (act: (place: Place) => void) => (): void => {
  const { selection } = useView.getState();
  if (selection) act(selection);
};

function goUp(): void {
  const { trail, selection } = useView.getState();
  showTrail(selection || trail.length === 1 ? trail : trail.slice(0, -1));
}

const shortcuts = {
  "Ctrl+s": saveAll,
  "Ctrl+z": undo,
  "Ctrl+Shift+z": redo,
  "Ctrl+y": redo,
  "Ctrl+c": withSelection(copy),
  Delete: withSelection(remove),
  Backspace: withSelection(remove),
  Escape: goUp,
  " ": togglePlay,
};

function Welcome({ missing }: { missing: string }) {
  useDisk();
  const items = fileMenu();
  return (
    <div className="welcome">
      <h2>{about.folder}</h2>
      {missing && <p className="message warning">{missing} is no longer here.</p>}
      {items.length === 0 && <p>There is no model here yet. Put a glTF, VRM, FBX or BVH file in this folder.</p>}
      {items.map(({ label, run }) => (
        <Button key={label} run={run}>
          {label}
        </Button>
      ))}
    </div>
  );
}

export function App() {
  const [file, tab] = [useView((view) => view.file), useView((view) => view.tab)];
  const isOpen = useDocuments(({ documents }) => documents.has(file));
  const sizes = usePreviewSize();
  useShortcuts(shortcuts);
  const side = {
    graph: isGraph(file) && <GraphPanels />,
    clips: <ClipList />,
    masks: <MaskList />,
    live: (
      <>
        <LivePanel />
        <LiveParameters />
      </>
    ),
  };
  const main = { graph: <Canvas />, clips: <ClipEditor />, masks: <JointTree />, live: <Canvas /> };
  return (
    <Editors value={editors}>
      <Bar />
      {isOpen || tab === "live" ? (
        <Guard>
          <div className={`desk on-${tab}`} style={sizes}>
            <aside>{side[tab]}</aside>
            <main>{main[tab]}</main>
            <Preview />
            <Splitters />
            <Inspector />
            <Dock />
          </div>
        </Guard>
      ) : (
        <Welcome missing={file} />
      )}
      <Notices />
      <Menu />
    </Editors>
  );
}
