// The whole page: the top bar, the panels of the current tab, and the keys that work everywhere.
import { Canvas } from "../canvas/Canvas";
import { ClipEditor, ClipList } from "../clips/Clips";
import { copy, remove } from "../graph/actions";
import { showBreadcrumbs } from "../graph/navigation";
import { editors } from "../inspector/editors";
import { CustomEditors } from "../inspector/Form";
import { Inspector } from "../inspector/Inspector";
import { LivePanel } from "../live/LivePanel";
import { JointTree, MaskList } from "../masks/Masks";
import { GraphPanels } from "../panels/GraphPanels";
import { LiveParameters } from "../panels/Parameters";
import { Preview } from "../preview/Preview";
import { togglePlay } from "../preview/Transport";
import { about } from "../project/about";
import { useDisk } from "../project/disk";
import { redo, undo, useDocuments, type JsonLocation } from "../project/documents";
import { isGraph } from "../project/paths";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { Menu } from "../widgets/Menu";
import { useShortcuts } from "../widgets/shortcuts";
import { Dock } from "./Dock";
import { ErrorBoundary } from "./ErrorBoundary";
import { Notices } from "./Notices";
import { Splitters, usePreviewSize } from "./Splitters";
import { TopBar, fileMenu, saveAll } from "./TopBar";

// Makes a shortcut that acts on the selection, if there is one.
const withSelection = (act: (location: JsonLocation) => void) => (): void => {
  const { selection } = useView.getState();
  if (selection) act(selection);
};

// Clears the selection, or navigates to the parent of the current diagram if nothing is selected.
function goUp(): void {
  const { breadcrumbs, selection } = useView.getState();
  showBreadcrumbs(selection || breadcrumbs.length === 1 ? breadcrumbs : breadcrumbs.slice(0, -1));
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

// Offers the folder's files while none is open. `missing` is the file that was open, if it has disappeared.
function StartScreen({ missing }: { missing: string }) {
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

// The root component, which lays out the panels of the current tab.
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
    <CustomEditors value={editors}>
      <TopBar />
      {isOpen || tab === "live" ? (
        <ErrorBoundary>
          <div className={`desk on-${tab}`} style={sizes}>
            <aside>{side[tab]}</aside>
            <main>{main[tab]}</main>
            <Preview />
            <Splitters />
            <Inspector />
            <Dock />
          </div>
        </ErrorBoundary>
      ) : (
        <StartScreen missing={file} />
      )}
      <Notices />
      <Menu />
    </CustomEditors>
  );
}
