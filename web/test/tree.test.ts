import { describe, expect, test } from "vitest";
import { FlameState } from "../src/flame/state";
import { ROOT } from "../src/flame/stacks";
import { profileOf, randomStacks, stacksOf, towers, type WeightedStack } from "./profiles";

const SEEDS = Array.from({ length: 100 }, (_, seed) => seed);

function stateOf(stacks: WeightedStack[], inverted = false) {
  const state = new FlameState(profileOf(stacks));
  state.setInverted(inverted);
  return state;
}

function pathOf(state: FlameState, node: number): string {
  const parent = state.tree.parent[node];
  return (parent === ROOT ? "" : `${pathOf(state, parent)};`) + state.nameOf(node);
}

function totalsByPath(state: FlameState) {
  const totals: Record<string, number> = {};
  const nodes = [ROOT];
  for (const node of nodes) {
    if (node !== ROOT) totals[pathOf(state, node)] = state.tree.total[node];
    for (let child = state.tree.firstChild(node); child < state.tree.childrenEnd(node); child++) nodes.push(child);
  }
  return totals;
}

function totalsByPrefix(stacks: WeightedStack[], inverted: boolean) {
  const totals: Record<string, number> = {};
  for (const [frames, weight] of stacks.filter(([, weight]) => weight > 0)) {
    for (let length = 1; length <= frames.length; length++) {
      const path = (inverted ? frames.toReversed() : frames).slice(0, length).join(";");
      totals[path] = (totals[path] ?? 0) + weight;
    }
  }
  return totals;
}

test("inversion merges stacks from their innermost frames", () => {
  const state = stateOf(stacksOf({ "main;a;copy": 5, "main;b;copy": 2, "main;a": 1 }), true);
  expect(totalsByPath(state)).toEqual({
    a: 1,
    "a;main": 1,
    copy: 7,
    "copy;a": 5,
    "copy;a;main": 5,
    "copy;b": 2,
    "copy;b;main": 2,
  });
});

describe.each([false, true])("inverted: %s", (inverted) => {
  test("each node weighs what the stacks through it do", () => {
    for (const seed of SEEDS) {
      const stacks = randomStacks(seed);
      const state = stateOf(stacks, inverted);
      expect(state.tree.total[ROOT], `seed ${seed}`).toBe(stacks.reduce((sum, [, weight]) => sum + weight, 0));
      expect(totalsByPath(state), `seed ${seed}`).toEqual(totalsByPrefix(stacks, inverted));
    }
  });

  test("a search counts each stack once", () => {
    for (const seed of SEEDS) {
      const stacks = randomStacks(seed);
      const state = stateOf(stacks, inverted);
      state.setQuery({ text: "a|b", regex: true });
      const holding = stacks.filter(([frames]) => frames.includes("a") || frames.includes("b"));
      expect(state.search, `seed ${seed}`).toMatchObject({ weight: holding.reduce((sum, [, weight]) => sum + weight, 0) });
    }
  });

  test("stepping visits each outermost match once, heaviest first, and wraps", () => {
    for (const seed of SEEDS) {
      const stacks = randomStacks(seed);
      const expected = Object.entries(totalsByPrefix(stacks, inverted)).filter(([path]) => /^[^c]*c$/.test(path));
      const state = stateOf(stacks, inverted);
      if (seed % 2 === 0) totalsByPath(state);
      state.setQuery({ text: "c", regex: false });
      const visited = expected.map(() => {
        state.nextMatch();
        return [pathOf(state, state.focus), state.tree.total[state.focus]] as const;
      });
      expect(Object.fromEntries(visited), `seed ${seed}`).toEqual(Object.fromEntries(expected));
      expect(visited.map(([, total]) => total)).toEqual(expected.map(([, total]) => total).sort((a, b) => b - a));
      state.nextMatch();
      expect(state.matchNumber).toBe(Math.min(1, expected.length));
    }
  });

  test("a match is found 50,000 frames deep", () => {
    const profile = towers(1, 50_000);
    const frame = Array.from(profile.frame, (_, depth) => Number(depth === (inverted ? 0 : 49_999)));
    const state = new FlameState({ ...profile, frame, names: ["hay", "needle"] });
    state.setInverted(inverted);
    state.setQuery({ text: "needle", regex: false });
    state.nextMatch();
    expect(state.tree.depth[state.focus]).toBe(50_000);
  });
});

test("plain search is literal and ignores case; a bad expression is reported", () => {
  const state = stateOf(stacksOf({ "Main$1.run;byte[]": 3, "Main$1.run;bytes": 4 }));
  state.setQuery({ text: "BYTE[", regex: false });
  expect(state.search).toMatchObject({ status: "done", weight: 3 });
  state.setQuery({ text: "BYTE[", regex: true });
  expect(state.search).toEqual({ status: "invalid" });
  state.setQuery({ text: "", regex: true });
  expect(state.search).toEqual({ status: "none" });
});
