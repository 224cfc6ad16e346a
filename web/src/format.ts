type Scale = readonly (readonly [size: number, symbol: string])[];

const SCALES = new Map<string, Scale>([
  ["bytes", ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((symbol, power) => [1024 ** power, symbol])],
  ["nanoseconds", ["ns", "µs", "ms", "s"].map((symbol, power) => [1000 ** power, symbol])],
]);

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** "1,536". A rate or a mean keeps three digits: "0.125". */
export function formatCount(count: number): string {
  return (Math.abs(count) < 100 ? threeDigits : whole).format(count);
}

/** A weight with every digit: "1,536 bytes". */
export function formatExact(weight: number, unit: string): string {
  return `${formatCount(weight)} ${weight === 1 ? unit.replace(/(?<=^[a-z ]+)s$/, "") : unit}`;
}

/** A weight as people say it: "1.50 KiB", "20.0 ms", "1,536 samples". */
export function formatWeight(weight: number, unit: string): string {
  if (unit === "share") return formatPercent(weight);
  const scale = SCALES.get(unit);
  if (!scale) return formatExact(weight, unit);
  // A weight that would round up to the next unit is given in that unit.
  const step = scale.findLastIndex(([size], i) => i === 0 || weight >= size - scale[i - 1][0] / 2);
  const [size, symbol] = scale[step];
  const value = weight / size;
  return `${step === 0 || value >= 99.95 ? formatCount(value) : value.toPrecision(3)} ${symbol}`;
}

export function formatShare(weight: number, total: number): string {
  const percent = weight === 0 ? 0 : (100 * weight) / total;
  return percent > 0 && percent < 0.01 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/** A fraction as prose gives it: "41%", "4.1%". */
export function formatPercent(fraction: number): string {
  return `${formatCount(Number((100 * fraction).toFixed(fraction < 0.1 ? 1 : 0)))}%`;
}

/** A relative change with its sign: "+41%", "−4.1%". From ten times on, a factor: "×12.5". */
export function formatChange(change: number): string {
  if (change > 999) return "over ×1,000";
  if (change >= 9) return `×${formatCount(1 + change)}`;
  const size = formatPercent(Math.abs(change));
  return size === "0%" ? size : `${change < 0 ? "−" : "+"}${size}`;
}

/** As `formatChange`, also when one side is nothing. */
export function describeChange(before: number, after: number): string {
  if (before === after) return "0%";
  return before === 0 ? "new" : after === 0 ? "gone" : formatChange(after / before - 1);
}

/** A difference of weights with its sign: "+1.50 KiB". */
export function formatDifference(difference: number, unit: string): string {
  return `${difference > 0 ? "+" : difference < 0 ? "−" : ""}${formatWeight(Math.abs(difference), unit)}`;
}
