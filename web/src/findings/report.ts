// What `jheft report --json` gives. In its text, `backticks` mark names from the program.

export type Severity = "critical" | "warning" | "info";

export type Evidence =
  | { kind: "fact"; text: string }
  | { kind: "stack"; label: string; frames: string[] }
  | { kind: "table"; label: string; columns: string[]; rows: string[][] };

/** Where to look for more. */
export interface Focus {
  page: "profiles" | "memory" | "gc" | "locks" | "threads" | "events" | "heap";
  profile: string | null;
  method: string | null;
  event: string | null;
}

export interface Finding {
  rule: string;
  severity: Severity;
  title: string;
  /** The method that is to blame. */
  method: string | null;
  cost: { share: number; of: string } | null;
  evidence: Evidence[];
  symptoms: { rule: string; title: string }[];
  hypothesis: string;
  command: string;
  focus: Focus | null;
}

export interface Caveat {
  rule: string;
  title: string;
  advice: string;
}

export interface Report {
  /** One line for each input. */
  about: string[];
  /** Worst first. */
  findings: Finding[];
  caveats: Caveat[];
}
