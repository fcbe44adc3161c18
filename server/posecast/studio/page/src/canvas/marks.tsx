// What is drawn on a card besides what it says.
import type { Problem } from "../project/checks";
import { severityOf } from "../widgets/parts";

export function ProblemBadge({ problems }: { problems: Problem[] }) {
  const first = problems.find(({ isError }) => isError) ?? problems[0];
  if (!first) return null;
  return (
    <div className={`badge ${severityOf(problems)}`} title={problems.map(({ message }) => message).join("\n")}>
      !<span>{first.message}</span>
    </div>
  );
}

// In whole percent, so that a card is drawn again only when it shows.
export const inPercent = (share: number | undefined): number | undefined => share && Math.round(100 * share);

export function Progress({ percent }: { percent: number | undefined }) {
  return percent === undefined ? null : <div className="progress" style={{ transform: `scaleX(${percent / 100})` }} />;
}
