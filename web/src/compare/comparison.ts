// What `jheft compare --json` gives. A change is relative: -0.25 is a quarter less.
import type { Caveat } from "../findings";

export type Verdict = "better" | "worse" | "same" | "inconclusive";

export interface Metric {
  name: string;
  /** The benchmark, if there are several. */
  subject: string | null;
  unit: string;
  /** "operation" or "second", for a cost. */
  per: string | null;
  /** Whether the overall verdict follows it. */
  primary: boolean;
  higherIsBetter: boolean;
  before: number;
  after: number;
  beforeRuns: number[];
  afterRuns: number[];
  change: number | null;
  /** The confidence interval of the change. */
  low: number | null;
  high: number | null;
  verdict: Verdict;
}

export interface Distribution {
  unit: string;
  percentiles: number[];
  /** For each run, its value at each percentile. */
  before: number[][];
  after: number[][];
}

export interface Move {
  profile: string;
  subject: string | null;
  name: string;
  unit: string;
  per: string;
  before: number;
  after: number;
  /** The runs of one side differ by as much. */
  noise: boolean;
}

export interface Comparison {
  verdict: Verdict;
  summary: string;
  tolerance: number;
  runs: { before: number; after: number };
  metrics: Metric[];
  distribution: Distribution | null;
  moves: Move[];
  caveats: Caveat[];
}
