// Builders of profiles. The reference they give is a plain list of stacks, not a tree.
import type { FrameKind, Profile } from "../src/flame";

export type WeightedStack = [frames: string[], weight: number];

/** From lines such as `{ "main;work": 3 }`. */
export function stacksOf(lines: Record<string, number>): WeightedStack[] {
  return Object.entries(lines).map(([line, weight]) => [line.split(";"), weight]);
}

export function profileOf(stacks: WeightedStack[], unit = "samples", kinds: Record<string, FrameKind> = {}): Profile {
  const names = [...new Set(stacks.flatMap(([frames]) => frames))];
  const tree = { frame: [] as number[], depth: [] as number[], self: [] as number[] };
  const key = ([frames]: WeightedStack) => frames.join("\0");
  let previous: string[] = [];
  for (const [frames, weight] of stacks.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)))) {
    let depth = 0;
    while (depth < frames.length && frames[depth] === previous[depth]) depth++;
    for (; depth < frames.length; depth++) {
      tree.frame.push(names.indexOf(frames[depth]));
      tree.depth.push(depth);
      tree.self.push(0);
    }
    tree.self[tree.self.length - 1] += weight;
    previous = frames;
  }
  return { unit, names, kinds: names.map((name) => kinds[name] ?? "java"), ...tree };
}

/** Whole numbers below a bound, from a Lehmer generator. */
export function seeded(seed: number): (bound: number) => number {
  let state = 1 + seed * 7919;
  return (bound) => (state = (state * 48271) % 0x7fffffff) % bound;
}

/** Few names, so that recursion and shared suffixes are common; weights from 0 to past 2^32. */
export function randomStacks(seed: number): WeightedStack[] {
  const below = seeded(seed);
  return Array.from({ length: 1 + below(150) }, () => [
    Array.from({ length: 1 + below(8) }, () => "abcdef"[below(6)]),
    below(50) * 16 ** below(9),
  ]);
}

/** `count` separate stacks of `height` frames and weight 1; each has its own outermost and innermost frame. */
export function towers(count: number, height: number): Profile {
  const shared = 997;
  const names = Array.from({ length: shared + count }, (_, i) => `com.example.Class${String(i).padStart(7, "0")}.run`);
  const depth = Array.from({ length: count * height }, (_, i) => i % height);
  const frame = depth.map((d, i) => (d === 0 || d === height - 1 ? shared + Math.floor(i / height) : i % shared));
  return { unit: "samples", names, kinds: names.map(() => "java"), frame, depth, self: depth.map((d) => Number(d === height - 1)) };
}

/** The union of two profiles, with each side's weights. */
export function differenceOf(before: WeightedStack[], after: WeightedStack[], unit = "samples"): Profile {
  const weightless = (stacks: WeightedStack[]) => stacks.map(([frames]): WeightedStack => [frames, 0]);
  return { ...profileOf([...weightless(before), ...after], unit), before: profileOf([...before, ...weightless(after)]).self };
}
