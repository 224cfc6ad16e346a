import type { ReactNode } from "react";
import type { Page } from "../../api";
import { element, percent, svgElement } from "../../element";
import { formatExact } from "../../format";
import type { Column } from "../../table";
import { formatTime, ticksOf } from "../clock";
import { EventTable, type Events } from "../events/event-table";
import { formatNanos } from "../parts/cells";
import { CloseButton } from "../parts/controls";
import { ListTable, sortingIn, useList } from "../parts/table";
import { go, linkTo } from "../place";
import { threadPattern, type PageProps } from "../session";

interface Lane {
  name: string;
  /** For each state. */
  nanos: number[];
  /** A state's position for each slice of time, or -1. */
  slices: number[];
}

interface Answer extends Page<Lane> {
  states: State[];
  startNanos: number;
  sliceNanos: number;
}

/** Each state has a shape as well as a colour: stripes, from their top to their bottom in sixteenths. */
const STATES = {
  running: { label: "Running", stripes: [[0, 16]] },
  blocked: { label: "Blocked", stripes: [[0, 6], [10, 16]] },
  io: { label: "I/O", stripes: [[3, 13]] },
  parked: { label: "Parked", stripes: [[6, 10]] },
  waiting: { label: "Waiting", stripes: [[5, 7], [9, 11]] },
  sleeping: { label: "Sleeping", stripes: [[14, 16]] },
};
type State = keyof typeof STATES;

const SLICES = 500;

function shape(state: State, from: number, to: number): string {
  return STATES[state].stripes.map(([top, bottom]) => `M${from} ${top}H${to}V${bottom}H${from}z`).join("");
}

/** What each thread did over time. */
export function Lanes(props: PageProps & { lead: ReactNode }): ReactNode {
  const { place, scope, lead } = props;
  const sorting = sortingIn(place);
  const list = useList<Answer>("lanes", { ...scope.params, ...sorting.params, slices: SLICES });
  return (
    <>
      <div className="toolbar">
        {lead}
        <h2>{list.answer && formatExact(list.answer.count, "threads")}</h2>
        <ul className="toolbar lane-legend pushed" aria-label="Legend">
          {list.answer?.states.map((state) => (
            <li key={state}><svg viewBox="0 0 16 16" aria-hidden><path className={state} d={shape(state, 0, 16)} /></svg>{STATES[state].label}</li>
          ))}
          <li className="muted">Blank: nothing recorded</li>
        </ul>
      </div>
      <div className="column panel lanes">
        <ListTable list={list}>
          {(answer) => ({
            ...sorting.table,
            label: "Threads",
            columns: columns(answer, scope.utcOffsetSeconds),
            onChoose: ({ name }) => go({ lane: name }),
            isChosen: ({ name }) => name === place.lane,
            empty: "Nothing was recorded of any thread in this range that passes the thread filter.",
          })}
        </ListTable>
      </div>
      {place.lane !== undefined && <OneThread {...props} name={place.lane} />}
    </>
  );
}

function columns(answer: Answer, utcOffsetSeconds: number): Column<Lane>[] {
  const start = answer.startNanos / 1e6;
  const ticks = ticksOf([start, start + (SLICES * answer.sliceNanos) / 1e6], Math.ceil(innerWidth / 250), utcOffsetSeconds).map(({ label, share }) => {
    const tick = element("span", "tick", label);
    tick.style.left = percent(share);
    return tick;
  });
  return [
    { label: "Thread", sort: "name", width: "minmax(8rem, 1fr)", cell: ({ name }) => name },
    { label: element("span", "lane-axis", ...ticks), width: "minmax(14rem, 4fr)", cell: (lane) => draw(lane, answer, utcOffsetSeconds) },
    ...answer.states.map((state, i): Column<Lane> => ({
      label: STATES[state].label,
      sort: state,
      width: "4.8rem",
      numeric: true,
      cell: ({ nanos }) => formatNanos(nanos[i] || null),
    })),
  ];
}

function draw({ slices }: Lane, { states, startNanos, sliceNanos }: Answer, utcOffsetSeconds: number): HTMLElement {
  const shapes = states.map(() => "");
  for (let from = 0, to = 1; from < slices.length; to++) {
    if (slices[to] === slices[from]) continue;
    if (slices[from] >= 0) shapes[slices[from]] += shape(states[slices[from]], from, to);
    from = to;
  }
  const paths = states.map((state, i) => svgElement("path", { class: state, d: shapes[i] }));
  const lane = element("span", "lane", svgElement("svg", { viewBox: `0 0 ${SLICES} 16`, preserveAspectRatio: "none", "aria-hidden": "true" }, ...paths));
  lane.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = lane.getBoundingClientRect();
    const slice = Math.floor(((clientX - left) / width) * SLICES);
    const state = slices[slice] >= 0 ? STATES[states[slices[slice]]].label : "Nothing recorded";
    lane.title = `${state} at ${formatTime((startNanos + slice * sliceNanos) / 1e6, utcOffsetSeconds)}`;
  });
  return lane;
}

function OneThread({ session, scope, name }: PageProps & { name: string }): ReactNode {
  const thread = threadPattern(name);
  const list = useList<Events>("events", { ...scope.params, thread, sort: "duration", descending: true });
  return (
    <aside className="column panel one-thread" aria-label="Thread">
      <div className="toolbar">
        <h3>{name} <span className="muted">and its longest events</span></h3>
        <span className="toolbar pushed">
          {session.profiles.length > 0 && <a href={linkTo({ page: "profiles", thread })}>Its profiles</a>}
          {session.profiles.includes("lock") && <a href={linkTo({ page: "locks", thread })}>Its locks</a>}
          <CloseButton label="Close the thread" onClose={() => go({ lane: undefined })} />
        </span>
      </div>
      <EventTable list={list} label="Events" onChoose={(event) => go({ page: "events", thread, sort: "-duration", event })} />
    </aside>
  );
}
