import type { Page } from "../api";

export type Load<Row> = (offset: number, limit: number, signal: AbortSignal) => Promise<Page<Row>>;

const PAGE_ROWS = 100;
const PAGES_KEPT = 50;

export function pageOf<Row>(rows: readonly Row[]): Load<Row> {
  return (offset, limit) => Promise.resolve({ count: rows.length, rows: rows.slice(offset, offset + limit) });
}

/** The rows near those in view. It loads one page at a time, so that a dragged scroll bar queues no requests. */
export class RowCache<Row> {
  /** Unknown until the first page has come. */
  count?: number;
  failure?: Error;
  private readonly pages = new Map<number, Row[]>();
  private readonly aborter = new AbortController();
  private isLoading = false;

  constructor(
    private readonly load: Load<Row>,
    private readonly onChange: () => void,
  ) {}

  at(index: number): Row | undefined {
    return this.pages.get(Math.floor(index / PAGE_ROWS))?.at(index % PAGE_ROWS);
  }

  /** Loads the first page that is missing: of these rows, then of those around them. */
  want(first: number, last: number): void {
    const pages = [first, last, last + PAGE_ROWS / 2, first - PAGE_ROWS / 2]
      .map((row) => Math.floor(Math.max(0, Math.min(row, (this.count ?? Infinity) - 1)) / PAGE_ROWS));
    const missing = pages.find((page) => !this.pages.has(page));
    if (missing !== undefined && !this.isLoading && !this.failure) void this.fetch(missing);
  }

  close(): void {
    this.aborter.abort();
  }

  private async fetch(page: number): Promise<void> {
    this.isLoading = true;
    try {
      const { count, rows } = await this.load(page * PAGE_ROWS, PAGE_ROWS, this.aborter.signal);
      this.count = count;
      this.pages.set(page, rows);
      const [oldest] = this.pages.keys();
      if (this.pages.size > PAGES_KEPT) this.pages.delete(oldest);
    } catch (error) {
      this.failure = error as Error;
      this.count = 0;
    }
    this.isLoading = false;
    if (!this.aborter.signal.aborted) this.onChange();
  }
}
