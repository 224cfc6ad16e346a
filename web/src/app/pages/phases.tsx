import type { ReactNode } from "react";
import { percent } from "../../element";
import { Answered } from "../parts/answered";
import { formatBytes, formatNanos } from "../parts/cells";
import { linkTo } from "../place";
import { useAnswer } from "../server";

export interface Collection {
  gcId: number;
  run: number;
  name: string | null;
  cause: string | null;
  startNanos: number;
  durationNanos: number | null;
  pauseNanos: number;
  heapBeforeBytes: number | null;
  heapAfterBytes: number | null;
}

interface Phase {
  name: string;
  kind: "young" | "old" | "pause" | "concurrent";
  startNanos: number;
  durationNanos: number;
  phases: Phase[];
}

interface Detail extends Collection {
  phases: Phase[];
  workers: { name: string; tasks: number; totalNanos: number }[];
}

const WORK_ROWS = 8;

function flatten(phases: Phase[], depth = 0): (Phase & { depth: number })[] {
  return phases.flatMap((phase) => [{ ...phase, depth }, ...flatten(phase.phases, depth + 1)]);
}

/** One collection, which `chosen` names by its run and id. */
export function Phases({ chosen, hasRuns }: { chosen: string; hasRuns: boolean }): ReactNode {
  const [run, id] = chosen.split("-");
  const asked = useAnswer<Detail>("gc/collection", { run, id });
  return (
    <aside className="column panel" aria-label="Collection">
      <Answered asked={asked} className="details">
        {(detail) => (
          <>
            <header>
              <h2>Collection {detail.gcId} <span className="muted">{[detail.name, detail.cause].filter(Boolean).join(" · ")}</span></h2>
              <p className="muted">
                Paused {formatNanos(detail.pauseNanos)}
                {detail.heapAfterBytes !== null && ` · heap ${formatBytes(detail.heapBeforeBytes)} → ${formatBytes(detail.heapAfterBytes)}`}
                {" · "}
                <a href={linkTo({ page: "events", filter: `gcId=${detail.gcId}`, run: hasRuns ? run : undefined, from: undefined, to: undefined, thread: undefined })}>All its events</a>
              </p>
            </header>
            <PhaseTable phases={flatten(detail.phases)} />
            {detail.workers.length > 0 && (
              <table className="data">
                <thead><tr><th>Parallel work</th><th className="number">Tasks</th><th className="number">All workers</th></tr></thead>
                <tbody>
                  {detail.workers.slice(0, WORK_ROWS).map(({ name, tasks, totalNanos }) => (
                    <tr key={name}><td>{name}</td><td className="number">{tasks}</td><td className="number">{formatNanos(totalNanos)}</td></tr>
                  ))}
                </tbody>
              </table>
            )}
          </>
        )}
      </Answered>
    </aside>
  );
}

function PhaseTable({ phases }: { phases: ReturnType<typeof flatten> }): ReactNode {
  if (phases.length === 0) return <p className="muted">Its phases were not recorded; jdk.GCPhasePause#enabled=true records them.</p>;
  const start = Math.min(...phases.map((phase) => phase.startNanos));
  const length = Math.max(1, ...phases.map((phase) => phase.startNanos - start + phase.durationNanos));
  return (
    <table className="data phases" aria-label="Phases">
      <thead><tr><th>Phase</th><th className="number">Duration</th><th><i className="phase pause" /> paused <i className="phase concurrent" /> concurrent</th></tr></thead>
      <tbody>
        {phases.map(({ name, kind, depth, startNanos, durationNanos }, i) => (
          <tr key={i} className={depth === 0 ? "outermost" : undefined}>
            <td style={{ paddingLeft: 14 * depth }}>{name}</td>
            <td className="number">{formatNanos(durationNanos)}</td>
            <td><i className={`phase ${kind}`} title={kind} style={{ marginLeft: percent((startNanos - start) / length), width: percent(durationNanos / length) }} /></td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
