// The view lives in the URL's fragment, so that Back and bookmarks work.
import { useMemo, useSyncExternalStore } from "react";
import type { Place } from "../api";

/** The keys that hold on every page. All others belong to the page that is shown. */
const SHARED = ["from", "to", "zoom", "thread", "run", "theme"];

const listeners = new Set<() => void>();
const notify = (): void => listeners.forEach((listener) => listener());
addEventListener("hashchange", notify);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const parse = (hash: string): Place => Object.fromEntries(new URLSearchParams(hash.slice(1)));

function spell(place: Place): string {
  const entries = Object.entries(place).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#${new URLSearchParams(entries).toString()}`;
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

/** Changes that name a page start afresh there, and keep only what all pages share. */
export function linkTo(changes: Place): string {
  const kept = Object.entries(parse(location.hash)).filter(([key]) => changes.page === undefined || SHARED.includes(key));
  return spell({ ...Object.fromEntries(kept), ...changes });
}

export function go(changes: Place): void {
  const link = linkTo(changes);
  if (link !== location.hash) history.pushState(null, "", link);
  notify();
}

/** As `go`, for a change that is not worth a step back, such as one more letter of a search. */
export function adjust(changes: Place): void {
  history.replaceState(null, "", linkTo(changes));
  notify();
}
