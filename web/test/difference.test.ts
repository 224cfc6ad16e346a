// Flame graphs of two profiles, and of a tree that a server has cut.
import { expect, test } from "vitest";
import type { Profile } from "../src/flame";
import { sidesOf, trendOf } from "../src/flame/difference";
import { Layout } from "../src/flame/layout";
import { NONE, ROOT } from "../src/flame/stacks";
import { FlameState } from "../src/flame/state";
import { describeChange } from "../src/format";
import { differenceOf, profileOf, randomStacks, stacksOf, type WeightedStack } from "./profiles";

test.each([false, true])("each node has the weight of either side's stacks through it (inverted: %s)", (inverted) => {
  const [before, after] = [randomStacks(3), randomStacks(4)].map((stacks) => stacks.map(([frames, weight]): WeightedStack => [frames, (weight % 97) / 8]));
  const state = new FlameState(differenceOf(before, after));
  state.setInverted(inverted);
  const { tree } = state;
  const through = (stacks: WeightedStack[], path: string[]) =>
    stacks.filter(([frames]) => (inverted ? frames.toReversed() : frames).join("").startsWith(path.join(""))).reduce((sum, [, weight]) => sum + weight, 0);
  const nodes = [ROOT];
  for (const node of nodes) {
    for (let child = tree.firstChild(node); child < tree.childrenEnd(node); child++) nodes.push(child);
    expect(sidesOf(tree, node)).toEqual([through(before, tree.pathTo(node)), through(after, tree.pathTo(node))]);
  }
  expect(nodes.length).toBeGreaterThan(50);
});

test("a frame that vanished is as wide as one that appeared, and small changes have no colour", () => {
  const { tree } = new FlameState(
    differenceOf(stacksOf({ gone: 300, less: 100, steady: 100, more: 100 }), stacksOf({ fresh: 300, less: 80, steady: 103, more: 150, speck: 0.5 })),
  );
  expect(tree.total[tree.find(["gone"])]).toBe(tree.total[tree.find(["fresh"])]);
  const trends = ["gone", "less", "steady", "speck", "more", "fresh"].map((name) => trendOf(tree, tree.find([name])));
  expect(trends).toEqual(["muchLess", "less", "same", "same", "more", "muchMore"]);
});

test.each([[4, 3, "−25%"], [1000, 1012, "+1.2%"], [2, 25, "×12.5"], [0, 1, "new"], [1, 0, "gone"], [0, 0, "0%"]])("from %d to %d is %s", (before, after, text) => {
  expect(describeChange(before, after)).toBe(text);
});

const CUT: Profile = {
  unit: "samples",
  names: ["main", "pay"],
  kinds: ["java", "java"],
  frame: [0, -1, 1],
  depth: [0, 1, 1],
  self: [0, 60, 40],
  cut: { inverted: false, matched: 55 },
};

test("what a server left out keeps its width but is no frame, and the server weighs the matches", () => {
  const state = new FlameState(CUT);
  state.setQuery({ text: "pay", regex: false });
  expect(new Layout(state.tree, ROOT, 100).row(2)).toEqual([
    { node: NONE, left: 0, right: 60 },
    { node: state.tree.find(["main", "pay"]), left: 60, right: 100 },
  ]);
  expect(state.search).toMatchObject({ weight: 55 });
});

test("a finer cut keeps the zoom, the search and the place among the matches", () => {
  const state = new FlameState(CUT);
  state.setQuery({ text: "pay", regex: false });
  state.nextMatch();
  state.setProfile({ ...profileOf(stacksOf({ "main;cart": 45, "main;cart;pay": 15, "main;pay": 40 })), cut: CUT.cut });
  expect([state.tree.pathTo(state.focus), state.matchNumber]).toEqual([["main", "pay"], 1]);
  state.nextMatch();
  expect(state.view.focus).toEqual(["main", "cart", "pay"]);
});
