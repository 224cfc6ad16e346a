// What the server says about thread dumps. docs/threads.md defines the terms.

export type Activity = "lock" | "future" | "resource" | "handover" | "running" | "sleeping" | "idle";

export interface Dump {
  file: string;
  /** The JVM's local time, read as UTC. */
  timeNanos: number | null;
  cut: boolean;
  threads: number;
  activities: Partial<Record<Activity, number>>;
}

export interface Pool {
  name: string;
  threads: string[];
  busy: number;
  idle: number;
  blocked: number;
  blockedBy: Activity | null;
  blockedAt: string | null;
  /** In how many dumps. */
  starvedIn: number;
}

export interface Overview {
  dumps: Dump[];
  deadlocks: string[][];
  contendedLocks: { lock: string; ownerUnknown: string | null }[];
  pools: Pool[];
  starvedPools: Pool[];
  stuckThreads: { name: string }[];
  cpu: { name: string; cpuNanos: number; share: number; at: string | null }[];
  growth: { pool: string | null; first: number; last: number }[];
  stacks: { count: number; threads: string[]; activity: Activity; frames: string[] }[];
  pinned: { virtualThreadId: number; carrier: string | null; at: string | null }[];
}

/** Threads and locks refer to each other by their place in these lists. */
export interface WaitGraph {
  threads: { row: number; name: string; activity: Activity; at: string | null; waitsFor: number | null }[];
  locks: { lock: string; class: string | null; owner: number | null; waiters: number }[];
}

/** A thread across the dumps; null in those that lack it. */
export interface ThreadRow {
  row: number;
  name: string;
  virtual: boolean;
  stuck: boolean;
  cpuNanos: number | null;
  dumps: ({ state: string; activity: Activity; at: string | null } | null)[];
}

export interface Sighting {
  state: string;
  activity: Activity;
  cpuNanos: number | null;
  /** Leaf first. */
  frames: string[];
  waitsFor: { lock: string; class: string | null; owner: string | null } | null;
  holds: { lock: string; class: string | null }[];
}
