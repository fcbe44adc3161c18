// The Clips tab: the list of a rig's clips, and the editor of the chosen clip.
import { useState } from "react";
import { listAt } from "../json/value";
import { openClip, usePlayer } from "../preview/player";
import { problemsIn, rigFileOf, useChecks } from "../project/checks";
import { rootOf, useDocuments, valueAt, type JsonLocation } from "../project/documents";
import { isRig } from "../project/paths";
import { giveRigFile } from "../project/starters";
import { select, useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { classes, Panel, severityOf } from "../widgets/parts";
import { Timeline } from "./Timeline";

// A hook that returns the open file, its rig file, that rig's clips, the selected clip and the current problems.
// `locationOf` gives the location of a clip's entry in the rig file.
export function useOpenClip() {
  const { file } = useView();
  const { rigs, problems } = useChecks();
  useDocuments((state) => state.documents);
  const rig = rigFileOf(file);
  const locationOf = (name: string): JsonLocation => ({ file: rig, path: ["clips", name] });
  return { file, rig, clips: rigs.get(file)?.clips ?? [], clip: openClip(), problems, locationOf };
}

// Lists the rig's clips, with a search box.
export function ClipList() {
  const { rig, clips, clip, problems, locationOf } = useOpenClip();
  const [search, setSearch] = useState("");
  const pick = (name: string): void => {
    useView.setState({ clip: name, selection: undefined });
    usePlayer.setState({ clipTime: 0 });
  };
  return (
    <Panel
      title="Clips"
      action={
        isRig(rig) && (
          <Button hint="Its sockets, hitboxes, cues and more" run={() => select(rootOf(rig))}>
            Rig…
          </Button>
        )
      }
    >
      <div className="stack">
        <input
          aria-label="Search the clips"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </div>
      {clips
        .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
        .map(({ name, duration }) => (
          <button
            key={name}
            className={classes(
              "item",
              name === clip?.name && "selected",
              severityOf(problemsIn(problems, locationOf(name))),
            )}
            onClick={() => pick(name)}
          >
            <span className="grow">{name}</span>
            {listAt(valueAt(locationOf(name)), "tracks").length > 0 && <i className="dot" title="It has tracks" />}
            <small>{duration.toFixed(2)} s</small>
          </button>
        ))}
    </Panel>
  );
}

// Shows the chosen clip's timeline, or offers to make a rig file if the graph refers directly to a model file.
export function ClipEditor() {
  const { file, rig, clip, locationOf } = useOpenClip();
  if (!clip) return <p className="empty">There are no clips to show.</p>;
  if (isRig(rig)) return <Timeline key={clip.name} location={locationOf(clip.name)} clip={clip} />;
  return (
    <div className="empty">
      <p>This graph names a bare model, which has no place for events.</p>
      <Button run={() => giveRigFile(file)}>Give it a rig file</Button>
    </div>
  );
}
