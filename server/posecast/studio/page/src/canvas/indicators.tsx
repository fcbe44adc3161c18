// The indicators that are drawn on a card (the box of a node or a state): a badge for its problems, and a progress bar.
import type { Problem } from "../project/checks";
import { severityOf } from "../widgets/parts";

// Shows the first error, or else the first warning. Its tooltip lists all the problems.
export function ProblemBadge({ problems }: { problems: Problem[] }) {
  const first = problems.find(({ isError }) => isError) ?? problems[0];
  if (!first) return null;
  return (
    <div className={`badge ${severityOf(problems)}`} title={problems.map(({ message }) => message).join("\n")}>
      !<span>{first.message}</span>
    </div>
  );
}

// Rounds a fraction to whole percent, so that a card is rendered again only when the change would be visible.
export const wholePercent = (share: number | undefined): number | undefined => share && Math.round(100 * share);

// A progress bar that is filled to `percent`. It renders nothing if `percent` is undefined.
export function Progress({ percent }: { percent: number | undefined }) {
  return percent === undefined ? null : <div className="progress" style={{ transform: `scaleX(${percent / 100})` }} />;
}
