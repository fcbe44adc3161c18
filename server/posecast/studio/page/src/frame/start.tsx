import type { Root } from "react-dom/client";
import { graphFiles } from "../graph/names";
import { mendChoices, mendTrail, openFile } from "../graph/trail";
import { keepPlaying } from "../preview/player";
import { keepChecking } from "../project/checks";
import { lookAtDisk, unsavedFiles } from "../project/disk";
import { useDocuments } from "../project/documents";
import { complain, useView } from "../view";
import { App } from "./App";

const lookInterval = 1000;

function keepLooking(): void {
  setTimeout(() => void lookAtDisk().catch(complain).finally(keepLooking), lookInterval);
}

// The one that was open before a reload, or else the longest, which is seldom another's child.
function firstFile(): string | undefined {
  const { documents } = useDocuments.getState();
  const before = sessionStorage.getItem("file") ?? "";
  const lengthOf = (file: string): number => documents.get(file)?.text.length ?? 0;
  return documents.has(before) ? before : graphFiles().sort((a, b) => lengthOf(b) - lengthOf(a))[0];
}

export async function start(root: Root): Promise<void> {
  await lookAtDisk();
  openFile(firstFile() ?? "");
  useView.subscribe(({ file }) => sessionStorage.setItem("file", file));
  // Once the edit is whole, since halfway through it a thing may be gone that is about to be back.
  useDocuments.subscribe(() => [mendTrail, mendChoices].forEach((mend) => queueMicrotask(mend)));
  addEventListener("beforeunload", (event) => unsavedFiles().length > 0 && event.preventDefault());
  keepChecking();
  keepLooking();
  void keepPlaying();
  root.render(<App />);
}
