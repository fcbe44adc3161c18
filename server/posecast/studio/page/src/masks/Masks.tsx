// The Masks tab: the list of masks, and the tree of joints in which a mask's weights are set.
import { useEffect, useState, type ReactNode } from "react";
import type { JointOutline } from "../api";
import { rename } from "../graph/names";
import { dict, keysAt, numberAt, unusedName } from "../json/value";
import { rigFileOf, useChecks, useProblems } from "../project/checks";
import {
  changeInGesture,
  change,
  endGesture,
  fileValue,
  childOf,
  lastKey,
  sameLocation,
  useDocuments,
  useValue,
  type JsonLocation,
} from "../project/documents";
import { isRig } from "../project/paths";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { NameInput } from "../widgets/inputs";
import { classes, Messages, Panel, rounded } from "../widgets/parts";
import { weightsOf } from "./weights";

// Selects the mask that the Masks tab edits.
const pick = (mask: JsonLocation | undefined): void => useView.setState({ mask });

// Returns the locations of the masks that a file can use: first its rig's, and then the graph's own.
export function masksOf(file: string): JsonLocation[] {
  const files = [...new Set([rigFileOf(file), file])];
  return files.flatMap((each) =>
    keysAt(fileValue(each), "masks").map((name) => ({ file: each, path: ["masks", name] })),
  );
}

// Lists the masks, and keeps one of them chosen. A new mask goes in the rig file if there is one.
export function MaskList() {
  const { file, mask } = useView();
  useDocuments((state) => state.documents);
  const masks = masksOf(file);
  const shown = masks.find((each) => sameLocation(each, mask)) ?? masks[0];
  useEffect(() => void (shown !== mask && !sameLocation(shown, mask) && pick(shown)));
  const add = (): void => {
    const home = isRig(rigFileOf(file)) ? rigFileOf(file) : file;
    const location = { file: home, path: ["masks", unusedName("mask", masks.map(lastKey))] };
    change(location, dict());
    pick(location);
  };
  return (
    <Panel title="Masks" action={<Button icon="add" label="Add a mask" run={add} />}>
      {masks.map((each) => (
        <div
          key={each.file + lastKey(each)}
          className={classes("item", sameLocation(each, mask) && "selected")}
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

// Shows a row for each visible joint, with its weight in the mask at `location`.
function Joints({ location, joints }: { location: JsonLocation; joints: JointOutline[] }) {
  const mask = useValue(location);
  const [folded, setFolded] = useState(new Set<number>());
  const problems = useProblems(location);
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
    const set = (value: number | undefined): void => change(childOf(location, name), value);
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
          onChange={(event) => changeInGesture(childOf(location, name), Number(event.target.value))}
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

// Shows the joints of the chosen mask.
export function JointTree() {
  const { file, mask } = useView();
  const joints = useChecks(({ rigs }) => rigs.get(file)?.joints);
  return mask && joints ? (
    <Joints location={mask} joints={joints} />
  ) : (
    <p className="empty">Add a mask to choose its joints here.</p>
  );
}
