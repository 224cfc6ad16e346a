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
  /** This and the next two have one entry for each node, in preorder. An index into `names`. */
  frame: ArrayLike<number>;
  /** 0 for the outermost frames: no node stands for the whole profile. */
  depth: ArrayLike<number>;
  self: ArrayLike<number>;
}
