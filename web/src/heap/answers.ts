// What the server says about a heap dump. docs/heap.md defines the figures.

export interface HeapObject {
  address: string;
  class: string;
  shallowBytes: number;
  /** Null if it is unreachable. */
  retainedBytes: number | null;
  text?: string;
}

/** An object in the dominator tree. */
export interface Dominated extends HeapObject {
  childCount: number;
  /** How its dominator refers to it, if directly. */
  field: string | null;
}

export interface ClassRow {
  class: string;
  instances: number;
  shallowBytes: number;
  retainedBytes: number;
}

export interface Chain {
  /** The kind of GC root; null if no strong path exists. */
  root: string | null;
  pathToRoot: { class: string; field: string | null; static: boolean; repeats: number }[];
}

export interface Retainer extends Chain {
  class: string;
  /** Null for objects that are large only together. */
  address: string | null;
  instances: number;
  retainedBytes: number;
  share: number;
  holds: ClassRow[];
}

export interface Overview {
  totals: { objects: number; bytes: number; strongBytes: number; softBytes: number; weakBytes: number; unreachableBytes: number };
  retainers: Retainer[];
  weaklyHeld?: ClassRow[];
  notes: string[];
  /** Whether the server sends the text of strings and the elements of primitive arrays. */
  values: boolean;
}

/** A field or an element; or a referrer, whose value is its own address. */
export interface Reference {
  field: string;
  value: string;
  class: string | null;
  text?: string;
}

export interface ObjectDetail extends HeapObject, Chain {
  fields?: Reference[];
  reachability: "strong" | "soft" | "weak" | "unreachable";
  referrerCount: number;
  referrers: Reference[];
  /** Outermost first. */
  dominators: HeapObject[];
}

export interface Tile {
  class: string;
  /** Null for small siblings of one class. */
  address: string | null;
  instances: number;
  retainedBytes: number;
  children: Tile[];
}
