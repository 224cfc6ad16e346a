import type { WaitGraph } from "./answers";

type Thread = WaitGraph["threads"][number];
type Lock = WaitGraph["locks"][number];

/** A lock; or one thread; or `count` waiters that hold nothing, of which `threads` are those known by name. */
export type Subject = { lock: Lock } | { threads: Thread[]; count: number };

export interface WaitNode {
  subject: Subject;
  row: number;
  column: number;
  /** The lock that a thread waits for, or the thread that holds a lock. */
  above?: WaitNode;
  inCycle: boolean;
}

/** Everything that is held up by one thread, one deadlock or one lock without an owner. The cause comes first. */
export interface Jam {
  nodes: WaitNode[];
  /** How many threads wait in it. */
  waiting: number;
}

/**
 * A thread waits for one lock and a lock has one owner, so a jam is a tree, or a cycle with trees on it. A
 * cycle is cut above one of its threads and runs down the first column. Deadlocks come first, then the largest.
 */
export function layOutJams({ threads, locks }: WaitGraph): Jam[] {
  const held = threads.map((): number[] => []);
  const waiters = locks.map((): number[] => []);
  locks.forEach(({ owner }, lock) => owner !== null && held[owner].push(lock));
  threads.forEach(({ waitsFor }, thread) => waitsFor !== null && waiters[waitsFor].push(thread));
  const cycles = cyclesOf({ threads, locks });
  const cyclicThreads = new Set(cycles.flat());
  const cyclicLocks = new Set(cycles.flat().map((thread) => threads[thread].waitsFor));
  const cyclicFirst = (items: number[], cyclic: Set<number | null>): number[] => items.toSorted((a, b) => Number(cyclic.has(b)) - Number(cyclic.has(a)));

  function jamFrom(start: { thread: number } | { lock: number }): Jam {
    const jam: Jam = { nodes: [], waiting: 0 };
    const add = (subject: Subject, above: WaitNode | undefined, inCycle = false): WaitNode => {
      // Nodes come in preorder: a first child is under its parent, and any other opens a new column.
      const last = jam.nodes.at(-1);
      const node = { subject, above, inCycle, row: above ? above.row + 1 : 0, column: last ? last.column + Number(last !== above) : 0 };
      jam.nodes.push(node);
      return node;
    };
    const addThread = (thread: number, above?: WaitNode): void => {
      const node = add({ threads: [threads[thread]], count: 1 }, above, cyclicThreads.has(thread));
      for (const lock of cyclicFirst(held[thread], cyclicLocks)) addLock(lock, node);
    };
    const addLock = (lock: number, above?: WaitNode): void => {
      const node = add({ lock: locks[lock] }, above, cyclicLocks.has(lock));
      jam.waiting += locks[lock].waiters;
      const owners = waiters[lock].filter((thread) => held[thread].length > 0);
      for (const thread of cyclicFirst(owners, cyclicThreads)) if (!("thread" in start && thread === start.thread)) addThread(thread, node);
      const others = waiters[lock].filter((thread) => held[thread].length === 0).map((thread) => threads[thread]);
      if (others.length > 0) add({ threads: others, count: locks[lock].waiters - owners.length }, node);
    };
    if ("thread" in start) addThread(start.thread);
    else addLock(start.lock);
    return jam;
  }

  const bySize = (jams: Jam[]): Jam[] => jams.sort((a, b) => b.waiting - a.waiting);
  return [
    ...bySize(cycles.map(([thread]) => jamFrom({ thread }))),
    ...bySize([
      ...threads.flatMap(({ waitsFor }, thread) => (waitsFor === null && held[thread].length > 0 ? [jamFrom({ thread })] : [])),
      ...locks.flatMap(({ owner }, lock) => (owner === null ? [jamFrom({ lock })] : [])),
    ]),
  ];
}

function cyclesOf({ threads, locks }: WaitGraph): number[][] {
  const seen = new Set<number>();
  return threads.flatMap((_, first) => {
    const path: number[] = [];
    let thread: number | null = first;
    while (thread !== null && !seen.has(thread)) {
      seen.add(thread);
      path.push(thread);
      const lock: number | null = threads[thread].waitsFor;
      thread = lock === null ? null : locks[lock].owner;
    }
    return thread !== null && path.includes(thread) ? [path.slice(path.indexOf(thread))] : [];
  });
}
