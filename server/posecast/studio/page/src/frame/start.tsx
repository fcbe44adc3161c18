// Starts the page: it loads the folder, opens a file, starts the background loops and renders the app.
import type { Root } from "react-dom/client";
import { graphFiles } from "../graph/names";
import { prunePreviewChoices, pruneBreadcrumbs, openFile } from "../graph/navigation";
import { pollServer } from "../live/live";
import { keepPlaying } from "../preview/player";
import { keepChecking } from "../project/checks";
import { pollDisk, unsavedFiles } from "../project/disk";
import { useDocuments } from "../project/documents";
import { showError, useView } from "../project/view";
import { App } from "./App";

const pollInterval = 1000; // The milliseconds between two scans of the disk.

// Scans the folder for changed files every `pollInterval`, for as long as the page is open.
function keepPollingDisk(): void {
  setTimeout(() => void pollDisk().catch(showError).finally(keepPollingDisk), pollInterval);
}

// Returns the file to open first: the one that was open before the page was reloaded, or else the longest graph, which
// is seldom another graph's child.
function firstFile(): string | undefined {
  const { documents } = useDocuments.getState();
  const before = sessionStorage.getItem("file") ?? "";
  const lengthOf = (file: string): number => documents.get(file)?.text.length ?? 0;
  return documents.has(before) ? before : graphFiles().sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}

// Initializes the page, and renders the app into `root`.
export async function start(root: Root): Promise<void> {
  await pollDisk();
  openFile(firstFile() ?? "");
  useView.subscribe(({ file }) => sessionStorage.setItem("file", file));
  // The view is pruned only after the whole edit, since halfway through one a value may be missing that is about to
  // come back.
  useDocuments.subscribe(() => [pruneBreadcrumbs, prunePreviewChoices].forEach((mend) => queueMicrotask(mend)));
  addEventListener("beforeunload", (event) => unsavedFiles().length > 0 && event.preventDefault());
  keepChecking();
  keepPollingDisk();
  void keepPlaying(pollServer);
  root.render(<App />);
}
