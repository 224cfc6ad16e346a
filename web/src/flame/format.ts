type Scale = readonly (readonly [size: number, symbol: string])[];

const SCALES = new Map<string, Scale>([
  ["bytes", ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((symbol, power) => [1024 ** power, symbol])],
  ["nanoseconds", ["ns", "µs", "ms", "s"].map((symbol, power) => [1000 ** power, symbol])],
]);

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** A weight with every digit: "1,536 bytes". */
export function formatExact(weight: number, unit: string): string {
  return `${whole.format(weight)} ${weight === 1 ? unit.replace(/s$/, "") : unit}`;
}

/** A weight as people say it: "1.50 KiB", "20.0 ms", "1,536 samples". */
export function formatWeight(weight: number, unit: string): string {
  const scale = SCALES.get(unit);
  if (!scale) return formatExact(weight, unit);
  // A weight that would round up to the next unit is given in that unit.
  const step = scale.findLastIndex(([size], i) => i === 0 || weight >= size - scale[i - 1][0] / 2);
  const [size, symbol] = scale[step];
  const value = weight / size;
  return `${step === 0 || value >= 99.95 ? whole.format(value) : value.toPrecision(3)} ${symbol}`;
}

export function formatShare(weight: number, total: number): string {
  const percent = weight === 0 ? 0 : (100 * weight) / total;
  return percent > 0 && percent < 0.01 ? "<0.01%" : `${percent.toFixed(2)}%`;
}
