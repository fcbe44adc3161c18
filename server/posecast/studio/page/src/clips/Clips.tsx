import { useState } from "react";
import { listAt } from "../json/value";
import { openClip, usePlayer } from "../preview/player";
import { problemsIn, rigFileOf, useChecks } from "../project/checks";
import { rootOf, useDocuments, valueAt, type Place } from "../project/documents";
import { isRig } from "../project/paths";
import { giveRigFile } from "../project/starters";
import { select, useView } from "../view";
import { Button } from "../widgets/buttons";
import { classes, Panel, severityOf } from "../widgets/parts";
import { Timeline } from "./Timeline";

// It draws again whenever any of these may have changed.
export function useOpenClip() {
  const { file } = useView();
  const { rigs, problems } = useChecks();
  useDocuments((state) => state.documents);
  const rig = rigFileOf(file);
  const placeOf = (name: string): Place => ({ file: rig, path: ["clips", name] });
  return { file, rig, clips: rigs.get(file)?.clips ?? [], clip: openClip(), problems, placeOf };
}

export function ClipList() {
  const { rig, clips, clip, problems, placeOf } = useOpenClip();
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
              severityOf(problemsIn(problems, placeOf(name))),
            )}
            onClick={() => pick(name)}
          >
            <span className="grow">{name}</span>
            {listAt(valueAt(placeOf(name)), "tracks").length > 0 && <i className="dot" title="It has tracks" />}
            <small>{duration.toFixed(2)} s</small>
          </button>
        ))}
    </Panel>
  );
}

export function ClipEditor() {
  const { file, rig, clip, placeOf } = useOpenClip();
  if (!clip) return <p className="empty">There are no clips to show.</p>;
  if (isRig(rig)) return <Timeline key={clip.name} place={placeOf(clip.name)} clip={clip} />;
  return (
    <div className="empty">
      <p>This graph names a bare model, which has no place for events.</p>
      <Button run={() => giveRigFile(file)}>Give it a rig file</Button>
    </div>
  );
}
