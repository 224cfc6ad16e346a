import { formatCount, formatWeight } from "../format";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** The distances between ticks that a clock makes round, in milliseconds. */
export const TIME_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 28, 364, 3640].map((count) => count * DAY),
];

export const BYTE_STEPS = Array.from({ length: 56 }, (_, power) => 2 ** power);

/** A time whose UTC offset has been added, as precisely as times `step` apart need. */
export function formatClock(millis: number, step: number): string {
  const text = new Date(millis).toISOString();
  if (step >= DAY) return text.slice(0, 10);
  return text.slice(11, step >= MINUTE ? 16 : step >= SECOND ? 19 : step >= 100 ? 21 : 23);
}

/** A round value, without the zeros that keep a table's columns even. */
export function formatTick(value: number, unit: string): string {
  if (value === 0) return "0";
  if (!["bytes", "nanoseconds", "share"].includes(unit)) return formatCount(value);
  return formatWeight(value, unit).replace(/\.0+(?= )|(?<=\.[1-9])0(?= )/, "");
}
