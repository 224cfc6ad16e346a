// The server of `jheft open`, as its pages see it.
export type Params = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** Asks `/api/NAME`. Rejects with an `ApiError`. */
export type Get = <T>(name: string, params?: Params, signal?: AbortSignal) => Promise<T>;

/** The rows from `offset`, at most `limit` of them, and how many there are in all. */
export interface Page<Row> {
  count: number;
  rows: Row[];
}

export class ApiError extends Error {
  constructor(
    /** `empty`: a sound request with nothing to show. `changed`: a file is no longer what was opened. */
    readonly kind: "empty" | "invalid" | "changed" | "unreachable",
    message: string,
  ) {
    super(message);
  }
}

/** What is being looked at: the keys of the URL. */
export type Place = Readonly<Partial<Record<string, string>>>;

export interface PageContext {
  get: Get;
  /** Merges into the URL, where `undefined` removes a key, and adds a step to the history. */
  go: (changes: Place) => void;
}
