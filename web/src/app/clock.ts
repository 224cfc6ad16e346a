// Times on the recording machine's clock.
import type { TimeRange } from "../chart";
import { formatClock, TIME_STEPS } from "../chart/axes";

const DAY = 86_400_000;
/** What a tick's label takes of the least distance between ticks. */
const LABEL_ROOM = 0.6;

/** "14:30:05.123", from milliseconds since the epoch. */
export function formatTime(time: number, utcOffsetSeconds: number): string {
  return formatClock(time + utcOffsetSeconds * 1000, 1);
}

/** The time of day that is nearest to `near`; undefined if the text is none. */
export function parseTime(text: string, near: number, utcOffsetSeconds: number): number | undefined {
  const parts = /^(\d\d?):(\d\d)(?::(\d\d(?:\.\d{1,3})?))?$/.exec(text.trim());
  if (!parts) return undefined;
  const [hours, minutes, seconds] = [1, 2, 3].map((i) => Number(parts.at(i) ?? 0));
  const time = Math.round((hours * 3600 + minutes * 60 + seconds - utcOffsetSeconds) * 1000);
  return time + Math.round((near - time) / DAY) * DAY;
}

/** At most `most` round times, each with how far along the range it lies. */
export function ticksOf([from, to]: TimeRange, most: number, utcOffsetSeconds: number): { label: string; share: number }[] {
  const step = TIME_STEPS.find((step) => (to - from) / step <= most) ?? to - from;
  const start = from + utcOffsetSeconds * 1000;
  const times = Array.from({ length: most + 1 }, (_, i) => (Math.ceil(start / step) + i) * step);
  const ticks = times.map((time) => ({ label: formatClock(time, step), share: (time - start) / (to - from) }));
  return ticks.filter(({ share }) => share < 1 - LABEL_ROOM / most);
}
