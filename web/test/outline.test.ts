import { expect, test } from "vitest";
import { Outline } from "../src/heap/outline";
import { squarify } from "../src/heap/squarify";
import { seeded } from "./profiles";

/** A tree whose nodes are their paths, such as "/3/0". */
function outlineOf(countOf: (path: string) => number, requests: string[] = []) {
  return new Outline<string>((path = "", offset, limit) => {
    requests.push(path);
    const count = countOf(path);
    return Promise.resolve({ count, rows: Array.from({ length: Math.min(limit, count - offset) }, (_, i) => `${path}/${offset + i}`) });
  });
}

test("an outline lists what a walk of its open branches does", async () => {
  const countOf = (path: string) => [130, 3, 0, 7, 1, 2][path.length % 6];
  const outline = outlineOf(countOf);
  const open = new Set<string>();
  const walk = (path: string): string[] =>
    Array.from({ length: countOf(path) }, (_, i) => `${path}/${i}`).flatMap((child) => [child, ...(open.has(child) ? walk(child) : [])]);
  const below = seeded(1);
  for (let step = 0; step < 60; step++) {
    const expected = walk("");
    const { count, rows } = await outline.lines(0, expected.length + 5);
    expect([count, rows.map(({ node }) => node)]).toEqual([expected.length, expected]);
    const line = rows[below(count)];
    expect(outline.positionOf(line.parent)).toBe(expected.indexOf(line.parent.node ?? ""));
    if (outline.isOpen(line)) {
      outline.close(line);
      for (const path of open) if (`${path}/`.startsWith(`${line.node}/`)) open.delete(path);
    } else {
      await outline.open(line);
      open.add(line.node);
    }
  }
});

test("the end of ten million children takes one request", async () => {
  const requests: string[] = [];
  const outline = outlineOf((path) => (path === "" ? 2 : 10_000_000), requests);
  await outline.open((await outline.lines(0, 1)).rows[0]);
  requests.length = 0;
  const { count, rows } = await outline.lines(9_999_999, 100);
  expect([count, rows.map(({ node }) => node), requests]).toEqual([10_000_002, ["/0/9999998", "/0/9999999", "/1"], ["/0"]]);
});

test("a treemap's rectangles have their weights' areas, inside the bounds and apart", () => {
  const below = seeded(2);
  const weights = Array.from({ length: 60 }, () => 1 + below(30) ** 3).sort((a, b) => b - a);
  const total = 1.25 * weights.reduce((a, b) => a + b);
  const boxes = squarify(weights, total, { left: 10, top: 20, width: 600, height: 400 });
  const overlap = (from: number, length: number, otherFrom: number, otherLength: number) =>
    Math.max(0, Math.min(from + length, otherFrom + otherLength) - Math.max(from, otherFrom));
  boxes.forEach(({ left, top, width, height }, i) => {
    expect(overlap(left, width, 10, 600) * overlap(top, height, 20, 400)).toBeCloseTo((weights[i] / total) * 240_000);
    const shared = boxes.slice(0, i).map((other) => overlap(left, width, other.left, other.width) * overlap(top, height, other.top, other.height));
    expect(Math.max(0, ...shared)).toBeCloseTo(0);
  });
});

test("equal weights in a square become squares", () => {
  const boxes = squarify([1, 1, 1, 1], 4, { left: 0, top: 0, width: 10, height: 10 });
  expect(boxes.map(({ width, height }) => [width, height])).toEqual(Array(4).fill([5, 5]));
});
