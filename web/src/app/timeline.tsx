import { useRef, useState, type KeyboardEvent, type PointerEvent, type ReactNode } from "react";
import type { TimeRange } from "../chart";
import { percent } from "../element";
import { formatTime, ticksOf } from "./clock";

/** Weight over time. The series without a name holds what is in no other. */
export interface Breakdown {
  title: string;
  unit: string;
  startNanos: number;
  sliceNanos: number;
  series: [name: string | null, weights: number[]][];
}

interface Props {
  breakdown?: Breakdown;
  title?: string;
  view: TimeRange;
  selection?: TimeRange;
  utcOffsetSeconds: number;
  onSelect: (range?: TimeRange) => void;
}

/** A shorter drag, in pixels, is a click. */
const LEAST_DRAG = 3;
const PIXELS_PER_TICK = 130;

/** Drag to select a range, drag it or its ends to change it, and click beside it to clear it. */
export function Timeline({ breakdown, title, view, selection, utcOffsetSeconds, onSelect }: Props): ReactNode {
  const [from, to] = view;
  const drag = useRef<{ x: number; rangeAt: (time: number) => TimeRange }>(undefined);
  const [draft, setDraft] = useState<TimeRange>();
  const [hover, setHover] = useState<number>();
  const shown = draft ?? selection;
  const clamp = (time: number, least = from, most = to): number => Math.round(Math.min(Math.max(time, least), most));
  const shareOf = (time: number): number => (clamp(time) - from) / (to - from);
  const timeAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return clamp(from + ((clientX - left) / width) * (to - from));
  };

  const begin = (event: PointerEvent<HTMLElement>): void => {
    if (event.button !== 0) return;
    const [start, { part }] = [timeAt(event), (event.target as HTMLElement).dataset];
    const anchor = selection && part === "0" ? selection[1] : selection && part === "1" ? selection[0] : start;
    const canMove = selection && part === "body" && selection[1] - selection[0] < to - from;
    const rangeAt = (time: number): TimeRange => {
      if (!canMove) return [Math.min(anchor, time), Math.max(anchor, time, Math.min(anchor, time) + 1)];
      const shift = clamp(time - start, from - selection[0], to - selection[1]);
      return [selection[0] + shift, selection[1] + shift];
    };
    drag.current = { x: event.clientX, rangeAt };
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const move = (event: PointerEvent): void => {
    setHover(timeAt(event));
    if (drag.current && (draft || Math.abs(event.clientX - drag.current.x) >= LEAST_DRAG)) setDraft(drag.current.rangeAt(timeAt(event)));
  };
  const stop = (): void => {
    drag.current = undefined;
    setDraft(undefined);
  };
  const finish = (event: PointerEvent): void => {
    const isOutside = selection && (timeAt(event) < selection[0] || timeAt(event) > selection[1]);
    if (drag.current && draft) onSelect(drag.current.rangeAt(timeAt(event)));
    else if (drag.current && isOutside) onSelect(undefined);
    stop();
  };
  const nudge = (end: number, event: KeyboardEvent): void => {
    const [range, step] = [selection ?? view, Math.max(1, (to - from) / (event.shiftKey ? 10 : 100))];
    const shift = ({ ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity } as Partial<Record<string, number>>)[event.key];
    if (event.key === "Escape") onSelect(undefined);
    if (shift === undefined || event.altKey) return;
    event.preventDefault();
    onSelect(end === 0 ? [clamp(range[0] + shift, from, range[1] - 1), range[1]] : [range[0], clamp(range[1] + shift, range[0] + 1, to)]);
  };

  const [left, right] = (shown ?? view).map(shareOf);
  return (
    <div className="timeline" onPointerDown={begin} onPointerMove={move} onPointerUp={finish} onPointerCancel={stop} onPointerLeave={() => setHover(undefined)}>
      {breakdown && <Bars breakdown={breakdown} view={view} />}
      {ticksOf(view, Math.ceil(innerWidth / PIXELS_PER_TICK), utcOffsetSeconds).map(({ label, share }) => (
        <span key={share} className="tick" style={{ left: percent(share) }}>{label}</span>
      ))}
      {shown && <div className="timeline-selection" data-part="body" style={{ left: percent(left), width: percent(right - left) }} />}
      <span className="timeline-title">{title ?? breakdown?.title}</span>
      <span className="timeline-hint">{hover === undefined ? !shown && "Drag to select a range" : formatTime(hover, utcOffsetSeconds)}</span>
      {(shown ?? view).map((time, end) => (
        <div
          key={end}
          className={shown ? "timeline-handle" : "timeline-handle resting"}
          style={{ left: percent(shareOf(time)) }}
          data-part={end}
          role="slider"
          tabIndex={0}
          aria-label={end === 0 ? "Start of the range" : "End of the range"}
          aria-valuemin={0}
          aria-valuemax={to - from}
          aria-valuenow={clamp(time) - from}
          aria-valuetext={formatTime(time, utcOffsetSeconds)}
          onKeyDown={(event) => nudge(end, event)}
        />
      ))}
    </div>
  );
}

function Bars({ breakdown: { series, startNanos, sliceNanos }, view: [from, to] }: { breakdown: Breakdown; view: TimeRange }): ReactNode {
  const [[, weights]] = series;
  const most = Math.max(1, ...weights);
  const steps = weights.map((weight, i) => `V${weight > 0 ? -Math.max(weight / most, 0.04) : 0}H${i + 1}`);
  const slicesTo = (time: number): number => (time * 1e6 - startNanos) / sliceNanos;
  return (
    <svg viewBox={`${slicesTo(from)} -1 ${slicesTo(to) - slicesTo(from)} 1`} preserveAspectRatio="none" aria-hidden>
      <path d={`M0 0${steps.join("")}V0z`} />
    </svg>
  );
}
