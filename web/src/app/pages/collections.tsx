import { useMemo, type ReactNode } from "react";
import type { Page } from "../../api";
import type { Chart } from "../../chart";
import { formatCount, formatShare } from "../../format";
import type { Column } from "../../table";
import { formatTime } from "../clock";
import { Answered, Nothing } from "../parts/answered";
import { formatBytes, formatNanos } from "../parts/cells";
import { Notes } from "../parts/controls";
import { MountedChart } from "../parts/mounted";
import { ListTable, sortingIn, useList } from "../parts/table";
import { go } from "../place";
import { useAnswer } from "../server";
import { placeOf, type PageProps } from "../session";
import { Phases, type Collection } from "./phases";

type Point = [epochMillis: number, value: number, gcId: number, run: number];

interface Totals {
  run: number;
  collections: number;
  pauses: { totalNanos: number; p50Nanos: number; p99Nanos: number; maxNanos: number };
  pausedShare: number;
  allocatedBytesPerSecond: number | null;
  allocationIsLowerBound: boolean;
  liveSet: { lastBytes: number } | null;
}

interface Overview {
  runs: Totals[];
  series: Record<"heapBefore" | "heapAfter" | "pauses", Point[]>;
}

const choose = (gcId: number, run: number): void => go({ collection: `${run}-${gcId}` });

export function Collections(props: PageProps): ReactNode {
  const { place, scope } = props;
  const params = { ...scope.params, thread: undefined };
  const sorting = sortingIn(place, { by: "start", descending: false });
  const overview = useAnswer<Overview>("gc", params);
  const list = useList<Page<Collection>>("gc/collections", { ...params, ...sorting.params });
  if (overview.answer?.runs.length === 0) return <Nothing title="No collections" why="No garbage collection began in this range." />;
  // Until one is chosen, the longest pause is the one worth a look.
  const longest = overview.answer?.series.pauses.toSorted((a, b) => b[1] - a[1]).at(0);
  const chosen = place.collection ?? (longest && `${longest[3]}-${longest[2]}`);
  return (
    <>
      <Notes notes={place.thread === undefined ? [] : ["Collections are the whole JVM's, so the thread filter does not apply here."]} />
      <Answered asked={overview} className="collections">
        {(answer) => (
          <>
            {answer.runs.slice(0, 3).map((totals) => <Figures key={totals.run} totals={totals} isNamed={answer.runs.length > 1} />)}
            <Charts {...props} overview={answer} />
            <div className="split">
              <section className="column panel">
                <ListTable list={list}>
                  {() => ({
                    ...sorting.table,
                    label: "Collections",
                    columns: columns(scope.utcOffsetSeconds),
                    onChoose: ({ gcId, run }) => choose(gcId, run),
                    isChosen: ({ gcId, run }) => `${run}-${gcId}` === chosen,
                    empty: "No garbage collection began in this range.",
                  })}
                </ListTable>
              </section>
              {chosen !== undefined && <Phases chosen={chosen} hasRuns={props.session.runs.length > 1} />}
            </div>
          </>
        )}
      </Answered>
    </>
  );
}

function Figures({ totals, isNamed }: { totals: Totals; isNamed: boolean }): ReactNode {
  const { pauses, allocatedBytesPerSecond: rate, liveSet } = totals;
  const figures = [
    [isNamed ? `Collections of JVM ${totals.run}` : "Collections", formatCount(totals.collections)],
    ["Paused", formatNanos(pauses.totalNanos)],
    ["Of the time", formatShare(totals.pausedShare, 1)],
    ["Median pause", formatNanos(pauses.p50Nanos)],
    ["99th percentile", formatNanos(pauses.p99Nanos)],
    ["Longest pause", formatNanos(pauses.maxNanos)],
    ["Allocation", rate === null ? "" : `${totals.allocationIsLowerBound ? "≥ " : ""}${formatBytes(rate)}/s`],
    ["Live set", formatBytes(liveSet?.lastBytes ?? null)],
  ];
  return (
    <dl className="key-figures">
      {figures.map(([label, value]) => value !== "" && <div key={label}><dt>{label}</dt><dd>{value}</dd></div>)}
    </dl>
  );
}

function Charts({ session, scope: { range, utcOffsetSeconds }, overview: { series } }: PageProps & { overview: Overview }): ReactNode {
  const charts = useMemo((): Chart[] => {
    const line = (name: string, points: Point[]): Chart["series"][number] => ({ name, points: points.map(([time, value]) => [time, value]) });
    return [
      { title: "Heap", unit: "bytes", utcOffsetSeconds, series: [line("Used", [...series.heapBefore, ...series.heapAfter]), line("After a collection", series.heapAfter)] },
      { title: "Pauses", unit: "nanoseconds", utcOffsetSeconds, style: "bars", series: [line("Paused", series.pauses)] },
    ];
  }, [series, utcOffsetSeconds]);
  const pick = (time: number): void => {
    const [[, , gcId, run]] = Object.values(series).flat().toSorted((a, b) => Math.abs(a[0] - time) - Math.abs(b[0] - time));
    choose(gcId, run);
  };
  return (
    <div className="charts">
      {charts.map((chart) => <MountedChart key={chart.title} {...{ chart, range }} height={130} onSelect={(it) => go(placeOf(session, it))} onPick={pick} />)}
    </div>
  );
}

function columns(utcOffsetSeconds: number): Column<Collection>[] {
  const figure = (label: string, sort: string, cell: (row: Collection) => string): Column<Collection> => ({ label, sort, cell, width: "5rem", numeric: true });
  return [
    { label: "Id", sort: "id", width: "3.4rem", numeric: true, cell: (row) => String(row.gcId) },
    { label: "Start", sort: "start", width: "6.8rem", cell: (row) => formatTime(row.startNanos / 1e6, utcOffsetSeconds) },
    { label: "Collector", sort: "name", width: "minmax(6rem, 1fr)", cell: (row) => row.name ?? "" },
    { label: "Cause", sort: "cause", width: "minmax(8rem, 2fr)", cell: (row) => row.cause ?? "" },
    figure("Paused", "pause", (row) => formatNanos(row.pauseNanos)),
    figure("Duration", "duration", (row) => formatNanos(row.durationNanos)),
    figure("Before", "before", (row) => formatBytes(row.heapBeforeBytes)),
    figure("After", "after", (row) => formatBytes(row.heapAfterBytes)),
  ];
}
