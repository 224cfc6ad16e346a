import { expect, test } from "vitest";
import { Layout, MIN_WIDTH } from "../src/flame/layout";
import { NONE, ROOT } from "../src/flame/stacks";
import { FlameState } from "../src/flame/state";
import { ROW_HEIGHT, Viewport } from "../src/flame/viewport";
import { profileOf, randomStacks, stacksOf, towers } from "./profiles";

const small = () => new FlameState(profileOf(stacksOf({ "main;a;x": 2, "main;a": 2, "main;b": 4, other: 2 })));

function drawn(state: FlameState, layout: Layout, depth: number) {
  return layout.row(depth).map(({ node, left, right }) => `${state.nameOf(node)} ${left}-${right}`);
}

test("widths follow weights", () => {
  const state = small();
  const layout = new Layout(state.tree, ROOT, 100);
  expect([0, 1, 2, 3, 4].map((depth) => drawn(state, layout, depth))).toEqual([
    ["all 0-100"],
    ["main 0-80", "other 80-100"],
    ["a 0-40", "b 40-80"],
    ["x 0-20"],
    [],
  ]);
  expect(layout.rowCount).toBe(4);
  expect(layout.nodeAt(90, 2)).toBe(NONE);
});

test("the focus and its ancestors fill the width", () => {
  const state = small();
  const layout = new Layout(state.tree, new Layout(state.tree, ROOT, 100).nodeAt(10, 2), 100);
  expect([0, 1, 2, 3].flatMap((depth) => drawn(state, layout, depth))).toEqual(["all 0-100", "main 0-100", "a 0-100", "x 0-50"]);
});

test("boxes nest, never overlap, and leave out only narrow frames", () => {
  const slack = 1e-6;
  for (let seed = 0; seed < 100; seed++) {
    const state = new FlameState(profileOf(randomStacks(seed)));
    state.setInverted(seed % 2 === 1);
    const { tree } = state;
    const layout = new Layout(tree, ROOT, 500);
    for (let depth = 1; depth <= layout.rowCount; depth++) {
      const row = layout.row(depth);
      const parents = layout.row(depth - 1).filter((box) => box.node !== NONE);
      row.forEach((box, i) => {
        expect(box.left + slack, `seed ${seed}`).toBeGreaterThan(i === 0 ? 0 : row[i - 1].right);
        const parent = parents.find(({ left, right }) => left < box.left + slack && box.right < right + slack);
        expect(parent, `seed ${seed}`).toBeDefined();
        if (box.node !== NONE) expect(tree.parent[box.node]).toBe(parent?.node);
      });
      const wide = parents
        .flatMap(({ node }) => Array.from({ length: tree.childrenEnd(node) - tree.firstChild(node) }, (_, i) => tree.firstChild(node) + i))
        .filter((child) => (500 * tree.total[child]) / state.total >= MIN_WIDTH);
      expect(row.map((box) => box.node).filter((node) => node !== NONE)).toEqual(wide);
    }
  }
});

test("narrow siblings become one box, and nothing under them is laid out", () => {
  const layout = new Layout(new FlameState(towers(100_000, 3)).tree, ROOT, 1000);
  expect(layout.row(1)).toEqual([{ node: NONE, left: 0, right: 1000 }]);
  expect(layout.row(2)).toEqual([]);
});

test.each(["flame", "icicle"] as const)("a row scrolled to is in view and is hit where it is drawn: %s", (orientation) => {
  for (const depth of [0, 7, 2048]) {
    const viewport = new Viewport(orientation, 333, new Viewport(orientation, 333, 5000).scrollShowing(depth, 4));
    const top = viewport.topOf(depth);
    expect(top).toBeGreaterThanOrEqual(0);
    expect(top + ROW_HEIGHT).toBeLessThanOrEqual(333);
    expect(viewport.depthAt(top + ROW_HEIGHT / 2)).toBe(depth);
  }
});
