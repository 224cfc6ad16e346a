import type { ReactNode } from "react";
import type { ApiError } from "../../api";
import { go, usePlace } from "../place";
import type { Asked } from "../server";

const FILTERS = ["from", "to", "thread", "where", "include", "filter"];

/** Shows an answer, dimmed while a newer one is on its way, or else why there is none. */
export function Answered<T>({ asked, className = "", children }: { asked: Asked<T>; className?: string; children: (answer: T) => ReactNode }): ReactNode {
  const { answer, failure, isStale } = asked;
  return (
    <div className={`answered ${answer === undefined ? "" : className}`} aria-busy={isStale}>
      {answer !== undefined ? children(answer) : failure ? <Failed failure={failure} /> : <p className="empty loading">Loading…</p>}
    </div>
  );
}

function Failed({ failure: { kind, message } }: { failure: ApiError }): ReactNode {
  return <Nothing title={kind === "empty" ? "Nothing to show" : "This cannot be shown"} why={message} />;
}

/** Explains an empty page, and offers the way out if filters may be the reason. */
export function Nothing({ title, why }: { title: string; why: string }): ReactNode {
  const place = usePlace();
  return (
    <div className="empty nothing" role="status">
      <h2>{title}</h2>
      <p>{why}</p>
      {FILTERS.some((key) => key in place) && (
        <button onClick={() => go(Object.fromEntries(FILTERS.map((key) => [key, undefined])))}>Clear the range and filters</button>
      )}
    </div>
  );
}
