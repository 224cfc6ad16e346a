import { useState, type ReactNode } from "react";
import type { Page, Params } from "../api";
import type { TimeRange } from "../chart";
import { formatWeight } from "../format";
import { formatTime, parseTime } from "./clock";
import { Field } from "./parts/field";
import { go } from "./place";
import { useAnswer } from "./server";
import { paramsOf, placeOf, rangeIn, threadPattern, type PageProps } from "./session";
import { Timeline, type Breakdown } from "./timeline";

/** What the timeline draws for a page: a profile, with a title if its own would not do. */
export interface Subject {
  params: Params;
  title?: string;
}

const SLICES = 300;

/** The range and the threads that every page is about. */
export function ScopeBar({ session, place, scope, subject }: PageProps & { subject: Subject }): ReactNode {
  const { whole, selection, range, utcOffsetSeconds } = scope;
  const zoom = rangeIn(session, ...(place.zoom?.split("-") ?? []));
  const view = zoom ?? whole;
  const isTimed = session.runs.length > 0;
  const asked = useAnswer<Breakdown>("timeline", isTimed ? { ...scope.params, ...paramsOf(zoom), ...subject.params, slices: SLICES } : undefined);
  const select = (range?: TimeRange): void => go(placeOf(session, range));
  const type = (end: number, text: string): void => {
    const time = parseTime(text, range[end], utcOffsetSeconds);
    const typed = range.with(end, Math.min(Math.max(time ?? range[end], whole[0]), whole[1])) as TimeRange;
    if (time !== undefined && typed[0] < typed[1]) select(typed);
  };
  const selected = `${place.from ?? ""}-${place.to ?? ""}`;
  return (
    <section className="scope" aria-label="Range and threads">
      <div className="toolbar">
        {isTimed && (
          <>
            <span className="scope-range">
              {["From", "To"].map((label, end) => (
                <Field key={label} label={label} value={formatTime(range[end], utcOffsetSeconds)} onCommit={(text) => type(end, text)} />
              ))}
            </span>
            <span className="scope-length">
              {selection ? <b>{formatLength(selection)}</b> : "All"} <span className="muted">{selection ? "of " : ""}{formatLength(whole)}</span>
            </span>
            {selection && selected !== place.zoom && <button onClick={() => go({ zoom: selected })}>Zoom in</button>}
            {zoom && <button onClick={() => go({ zoom: undefined })}>Zoom out</button>}
            {selection && <button onClick={() => go({ from: undefined, to: undefined, zoom: undefined })}>Select all</button>}
          </>
        )}
        <span className="scope-threads">
          {session.runs.length > 1 && (
            <select aria-label="JVM" value={place.run ?? ""} onChange={({ target }) => go({ run: target.value || undefined, from: undefined, to: undefined, zoom: undefined })}>
              <option value="">All {session.runs.length} JVMs</option>
              {session.runs.map(({ run, file, main }) => <option key={run} value={run}>{run}: {main ?? "JVM"} in {file}</option>)}
            </select>
          )}
          <ThreadFilter pattern={place.thread} source={session.hasLanes ? "lanes" : "dumps/threads"} />
        </span>
      </div>
      {isTimed && <Timeline breakdown={asked.answer} title={subject.title} view={view} selection={selection} utcOffsetSeconds={utcOffsetSeconds} onSelect={select} />}
    </section>
  );
}

function formatLength([from, to]: TimeRange): string {
  const minutes = Math.round((to - from) / 60_000);
  return minutes < 10 ? formatWeight((to - from) * 1e6, "nanoseconds") : minutes < 120 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`;
}

/** Offers the threads' names, and the pools that they form, once it has had the focus. */
function ThreadFilter({ pattern = "", source }: { pattern?: string; source: string }): ReactNode {
  const [isWanted, setWanted] = useState(false);
  const names = useAnswer<Page<{ name: string }>>(source, isWanted ? { limit: 300, slices: 1 } : undefined).answer?.rows.map(({ name }) => name) ?? [];
  const pools = names.map((name) => name.replace(/\d+$/, "*")).filter((pool, i, all) => pool.endsWith("*") && all.indexOf(pool) < i);
  const options = [...new Set([...pools, ...names.map(threadPattern)])];
  return (
    <span onFocus={() => setWanted(true)}>
      <Field label="Thread filter" type="search" placeholder="All threads, or worker-*" options={options} value={pattern} onCommit={(text) => go({ thread: text || undefined })} />
    </span>
  );
}
