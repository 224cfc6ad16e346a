export type FrameKind =
  | "java"
  | "interpreted"
  | "c1"
  | "compiled"
  | "inlined"
  | "native"
  | "cpp"
  | "kernel"
  | "label";

/** A weighted call tree as jheft writes it. */
export interface Profile {
  /** "bytes", "nanoseconds", or the plural of whatever is counted. */
  unit: string;
  names: readonly string[];
  /** One for each name. */
  kinds: readonly FrameKind[];
  /** This and the next two have one entry for each node, in preorder. An index into `names`; see `cut` for -1. */
  frame: ArrayLike<number>;
  /** 0 for the outermost frames: no node stands for the whole profile. */
  depth: ArrayLike<number>;
  self: ArrayLike<number>;
  /** Makes the profile differential: each node's own weight before the change, `self` being that after it. */
  before?: ArrayLike<number>;
  /**
   * Present if a server has cut the tree to what can be seen. Each run of siblings that it left out is
   * then one childless node with frame -1 and their weight, so that totals stay exact. What cannot be
   * worked out from the rest is the server's job: it inverts, and weighs the stacks that match a search.
   */
  cut?: { inverted: boolean; matched: number | null };
}
