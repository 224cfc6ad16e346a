// What is open, and which part of it every page is about.
import type { Params, Place } from "../api";
import type { TimeRange } from "../chart";
import { escapePattern } from "../names";

export interface Run {
  run: number;
  file: string;
  jvm: string | null;
  pid: number | null;
  main: string | null;
  startNanos: number;
  endNanos: number;
  utcOffsetSeconds: number;
}

export interface Session {
  title: string;
  runs: Run[];
  profiles: string[];
  formats: string[];
  hasFindings: boolean;
  hasCollections: boolean;
  hasLanes: boolean;
  hasDumps: boolean;
  hasComparison: boolean;
  heaps: string[];
}

/** Times are whole milliseconds since the epoch. */
export interface Scope {
  /** All that is recorded of the chosen run, or of all. */
  whole: TimeRange;
  selection?: TimeRange;
  /** The selection, or else the whole. */
  range: TimeRange;
  utcOffsetSeconds: number;
  /** The filters, as the server takes them. */
  params: Params;
}

export interface PageProps {
  session: Session;
  place: Place;
  scope: Scope;
}

const startOf = (runs: Run[]): number => Math.floor(Math.min(...runs.map((run) => run.startNanos)) / 1e6);

/** The URL counts milliseconds from the start of the recordings. */
export function rangeIn({ runs }: Session, from = "", to = ""): TimeRange | undefined {
  const [start, end] = [from, to].map((text) => (/^\d{1,13}$/.test(text) ? startOf(runs) + Number(text) : NaN));
  return start < end ? [start, end] : undefined;
}

export function placeOf({ runs }: Session, range: TimeRange | undefined): Place {
  const [from, to] = range?.map((time) => String(Math.max(0, Math.round(time) - startOf(runs)))) ?? [];
  return { from, to };
}

export function paramsOf(range: TimeRange | undefined): Params {
  const [from, to] = range?.map((time) => new Date(time).toISOString()) ?? [];
  return { from, to };
}

export function scopeOf(session: Session, place: Place): Scope {
  const chosen = session.runs.find(({ run }) => String(run) === place.run);
  const runs = chosen ? [chosen] : session.runs;
  const whole: TimeRange = [startOf(runs), Math.floor(Math.max(...runs.map((run) => run.endNanos)) / 1e6) + 1];
  const selection = rangeIn(session, place.from, place.to);
  const params = { ...paramsOf(selection), thread: place.thread, run: chosen?.run };
  return { whole, selection, range: selection ?? whole, utcOffsetSeconds: runs.at(0)?.utcOffsetSeconds ?? 0, params };
}

/** A pattern for the thread filter that takes this name, and no other. */
export function threadPattern(name: string): string {
  if (name === "unnamed") return "(unnamed)?";
  return /[*?|]/.test(name) ? escapePattern(name) : name;
}
