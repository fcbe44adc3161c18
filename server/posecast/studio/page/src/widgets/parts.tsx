// Small components and helpers that many panels use.
import type { ReactNode } from "react";
import type { Problem } from "../project/checks";

// Joins CSS class names, skipping those that are false or undefined.
export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(" ");
export const rounded = (number: number, decimals: number): number => Number(number.toFixed(decimals));
export const clamped = (number: number, least: number, most: number): number => Math.min(Math.max(number, least), most);

// Returns the CSS class for the worst of the problems, or undefined if there are none.
export const severityOf = (problems: Problem[]): string | undefined =>
  problems.some(({ isError }) => isError) ? "error" : problems.length > 0 ? "warning" : undefined;

// A section with a title. `action` is a control to show beside the title.
export function Panel({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h3>{title}</h3>
        {action}
      </header>
      <div>{children}</div>
    </section>
  );
}

// Shows the message of each problem, styled as an error or a warning.
export function Messages({ problems }: { problems: Problem[] }) {
  return problems.map(({ isError, message }, i) => (
    <p key={i} className={classes("message", isError ? "error" : "warning")}>
      {message}
    </p>
  ));
}
