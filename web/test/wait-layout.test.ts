import { expect, test } from "vitest";
import type { WaitGraph } from "../src/dumps/answers";
import { layOutJams } from "../src/dumps/wait-layout";

/** From who waits for which lock, and who owns it. */
function graphOf(waits: Record<string, string | null>, owners: Record<string, string | null>): WaitGraph {
  const [threads, locks] = [Object.keys(waits), Object.keys(owners)];
  const placeIn = (list: string[], name: string | null) => (name === null ? null : list.indexOf(name));
  return {
    threads: threads.map((name, row) => ({ row, name, activity: "lock", at: null, waitsFor: placeIn(locks, waits[name]) })),
    locks: locks.map((lock) => ({ lock, class: null, owner: placeIn(threads, owners[lock]), waiters: Object.values(waits).filter((it) => it === lock).length })),
  };
}

/** Each jam's nodes as "name row,column", with a star for those in a cycle. */
function drawn(graph: WaitGraph) {
  return layOutJams(graph).map(({ nodes }) =>
    nodes.map(({ subject, row, column, inCycle }) => `${"lock" in subject ? subject.lock.lock : subject.threads.map(({ name }) => name).join("+")}${inCycle ? "*" : ""} ${row},${column}`),
  );
}

test("a deadlock comes first and runs down the first column; other jams hang from their causes", () => {
  const graph = graphOf(
    { root: null, a: "X", b: "X", middle: "X", tail: "Y", late: "L", east: "R", west: "L", writer: "W" },
    { X: "root", Y: "middle", L: "east", R: "west", W: null },
  );
  expect(drawn(graph)).toEqual([
    ["east* 0,0", "L* 1,0", "west* 2,0", "R* 3,0", "late 2,1"],
    ["root 0,0", "X 1,0", "middle 2,0", "Y 3,0", "tail 4,0", "a+b 2,1"],
    ["W 0,0", "writer 1,0"],
  ]);
  expect(layOutJams(graph).map(({ waiting }) => waiting)).toEqual([3, 4, 1]);
});

test("a thread that waits for its own lock is a cycle", () => {
  expect(drawn(graphOf({ alone: "X" }, { X: "alone" }))).toEqual([["alone* 0,0", "X* 1,0"]]);
});
