// The bar at the top of the page, with the file menu, the tabs, and the Undo, Redo and Save buttons.
import { openFile } from "../graph/navigation";
import { labelOfKey } from "../graph/tree";
import { about } from "../project/about";
import { save, unsavedIn, useDisk } from "../project/disk";
import { redo, undo, useDocuments } from "../project/documents";
import { isGraph, isRig } from "../project/paths";
import { newGraph } from "../project/starters";
import { showError, showNotice, useView, type Tab } from "../project/view";
import { Button, Icon } from "../widgets/buttons";
import { MenuButton, type MenuItem } from "../widgets/Menu";

const tabs: Tab[] = ["graph", "clips", "masks", "live"];

// Saves every changed file, and shows the outcome as a notice.
export function saveAll(): void {
  // Leaving the field commits a name that is still being typed, so that it is saved too.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  save().then(() => showNotice("Saved."), showError);
}

// Returns a menu that opens any graph or rig, or starts a new graph for any rig or model.
export function fileMenu(): MenuItem[] {
  const files = [...useDocuments.getState().documents.keys()].sort();
  const opening = (group: string) => (file: string) => ({ group, label: file, run: () => openFile(file) });
  const start = (source: string): void => {
    openFile(newGraph(source));
    useView.setState({ tab: "graph" });
  };
  return [
    ...files.filter(isGraph).map(opening("Graphs")),
    ...files.filter(isRig).map(opening("Rigs")),
    ...[...files.filter(isRig), ...useDisk.getState().models].map((source) => ({
      group: "New",
      label: `New graph for ${source}`,
      run: () => start(source),
    })),
  ];
}

export function TopBar() {
  const { file, tab } = useView();
  const { documents, past, future } = useDocuments();
  const unsaved = unsavedIn(
    documents,
    useDisk((disk) => disk.stored),
  );
  return (
    <header className="bar">
      <h1 title={about.folder}>
        Posecast <span>Studio</span>
      </h1>
      <MenuButton className="file" label="Open a file" items={fileMenu}>
        {file || "Open a file"}
        <Icon name="down" />
      </MenuButton>
      <nav role="tablist" className="grow">
        {tabs.map((each) => (
          <button
            key={each}
            role="tab"
            aria-selected={each === tab}
            onClick={() => useView.setState({ tab: each, selection: undefined })}
          >
            {labelOfKey(each)}
          </button>
        ))}
      </nav>
      <Button icon="undo" label="Undo" hint="Undo (Ctrl+Z)" isDisabled={past.length === 0} run={undo} />
      <Button icon="redo" label="Redo" hint="Redo (Ctrl+Shift+Z)" isDisabled={future.length === 0} run={redo} />
      <Button className="primary" hint={unsaved.join("\n")} isDisabled={unsaved.length === 0} run={saveAll}>
        {unsaved.length > 1 ? `Save ${unsaved.length} files` : "Save"}
      </Button>
    </header>
  );
}
