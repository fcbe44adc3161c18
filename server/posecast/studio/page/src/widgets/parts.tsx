import type { ReactNode } from "react";
import type { Problem } from "../project/checks";

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(" ");
export const rounded = (number: number, places: number): number => Number(number.toFixed(places));
export const clamped = (number: number, least: number, most: number): number => Math.min(Math.max(number, least), most);

export const severityOf = (problems: Problem[]): string | undefined =>
  problems.some(({ isError }) => isError) ? "error" : problems.length > 0 ? "warning" : undefined;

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

export function Messages({ problems }: { problems: Problem[] }) {
  return problems.map(({ isError, message }, i) => (
    <p key={i} className={classes("message", isError ? "error" : "warning")}>
      {message}
    </p>
  ));
}
