import { useEffect, useState, type ReactNode } from "react";
import type { JointOutline } from "../api";
import { rename } from "../graph/names";
import { dict, keysAt, numberAt, unusedName } from "../json/value";
import { rigFileOf, useChecks, useProblems } from "../project/checks";
import {
  adjust,
  change,
  endGesture,
  fileValue,
  inside,
  lastKey,
  samePlace,
  useDocuments,
  useValue,
  type Place,
} from "../project/documents";
import { isRig } from "../project/paths";
import { useView } from "../view";
import { Button } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { classes, Messages, Panel, rounded } from "../widgets/parts";
import { weightsOf } from "./weights";

const pick = (mask: Place | undefined): void => useView.setState({ mask });

// The rig's, and then the graph's own.
export function masksOf(file: string): Place[] {
  const files = [...new Set([rigFileOf(file), file])];
  return files.flatMap((each) =>
    keysAt(fileValue(each), "masks").map((name) => ({ file: each, path: ["masks", name] })),
  );
}

export function MaskList() {
  const { file, mask } = useView();
  useDocuments((state) => state.documents);
  const masks = masksOf(file);
  const shown = masks.find((each) => samePlace(each, mask)) ?? masks[0];
  useEffect(() => void (shown !== mask && !samePlace(shown, mask) && pick(shown)));
  const add = (): void => {
    const home = isRig(rigFileOf(file)) ? rigFileOf(file) : file;
    const place = { file: home, path: ["masks", unusedName("mask", masks.map(lastKey))] };
    change(place, dict());
    pick(place);
  };
  return (
    <Panel title="Masks" action={<Button icon="add" label="Add a mask" run={add} />}>
      {masks.map((each) => (
        <div
          key={each.file + lastKey(each)}
          className={classes("item", samePlace(each, mask) && "selected")}
          title={each.file}
          onPointerDown={() => pick(each)}
        >
          <NameInput label="Mask's name" text={lastKey(each)} onName={(name) => rename(each, name)} />
          <Button icon="remove" label={`Delete ${lastKey(each)}`} run={() => change(each, undefined)} />
        </div>
      ))}
      {masks.length === 0 && <p className="hint">A mask gives a layer a part of the body.</p>}
    </Panel>
  );
}

function Joints({ place, joints }: { place: Place; joints: JointOutline[] }) {
  const mask = useValue(place);
  const [folded, setFolded] = useState(new Set<number>());
  const problems = useProblems(place);
  const weights = weightsOf(mask, joints);
  const children = new Map<number, number[]>();
  joints.forEach(({ parent }, joint) => children.set(parent, [...(children.get(parent) ?? []), joint]));

  const rows = (joint: number, depth: number): ReactNode[] => {
    const { name, hidden } = joints[joint] ?? { name: "", hidden: true };
    const below = folded.has(joint)
      ? []
      : (children.get(joint) ?? []).flatMap((child) => rows(child, depth + (hidden ? 0 : 1)));
    if (hidden) return below;
    const [weight, isOwn] = [weights[joint] ?? 0, numberAt(mask, name) !== undefined];
    const set = (value: number | undefined): void => change(inside(place, name), value);
    const fold = (): void =>
      setFolded(new Set(folded.has(joint) ? [...folded].filter((each) => each !== joint) : [...folded, joint]));
    return [
      <div key={joint} className={classes("joint", isOwn && "own", weight > 0 && "weighted")}>
        <span className="label" style={{ paddingLeft: 14 * depth }}>
          <Button
            className={classes("bare", !children.has(joint) && "unseen", folded.has(joint) && "folded")}
            icon="down"
            label={`Fold ${name}`}
            run={fold}
          />
          <label>
            <input type="checkbox" checked={weight > 0} onChange={() => set(weight > 0 ? 0 : 1)} />
            {name}
          </label>
        </span>
        <input
          type="range"
          aria-label={`Weight of ${name}`}
          min={0}
          max={1}
          step={0.05}
          value={weight}
          onChange={(event) => adjust(inside(place, name), Number(event.target.value))}
          onPointerUp={endGesture}
        />
        <output>{rounded(weight, 3)}</output>
        <Button
          className={classes("bare", !isOwn && "unseen")}
          icon="remove"
          label={`Let ${name} follow its parent`}
          run={() => set(undefined)}
        />
      </div>,
      ...below,
    ];
  };
  return (
    <div className="joints">
      <p className="hint">A joint's weight also holds for those below it, until one has its own.</p>
      <Messages problems={problems} />
      {rows(-1, 0)}
    </div>
  );
}

export function JointTree() {
  const { file, mask } = useView();
  const joints = useChecks(({ rigs }) => rigs.get(file)?.joints);
  return mask && joints ? (
    <Joints place={mask} joints={joints} />
  ) : (
    <p className="empty">Add a mask to choose its joints here.</p>
  );
}
