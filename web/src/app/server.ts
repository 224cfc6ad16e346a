// Asking the server, and knowing whether anything is still being asked.
import { useEffect, useState, useSyncExternalStore } from "react";
import { ApiError, type Get, type Params } from "../api";

const token = new URLSearchParams(location.search).get("token") ?? "";

export function urlOf(name: string, params: Params = {}): string {
  const pairs = Object.entries(params).flatMap(([key, value]) => [value ?? []].flat().map((item) => [key, String(item)]));
  return `/api/${name}?${new URLSearchParams([["token", token], ...pairs]).toString()}`;
}

export async function fetchJson<T>(url: string, signal?: AbortSignal): Promise<T> {
  const response = await fetch(url, { signal }).catch(() => {
    throw new ApiError("unreachable", "jheft does not answer. It may have been stopped; run jheft open again.");
  });
  if (response.ok) return (await response.json()) as T;
  if (response.headers.get("content-type") !== "application/json") {
    throw new ApiError("unreachable", (await response.text()) || response.statusText);
  }
  const { kind, error } = (await response.json()) as { kind: ApiError["kind"]; error: string };
  throw new ApiError(kind, error);
}

let pending = 0;
const watchers = new Set<() => void>();

async function counted<T>(request: Promise<T>): Promise<T> {
  const count = (step: number): void => {
    pending += step;
    watchers.forEach((watcher) => watcher());
  };
  count(1);
  return request.finally(() => count(-1));
}

export const get: Get = (name, params, signal) => counted(fetchJson(urlOf(name, params), signal));

function watch(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

export function useIsBusy(): boolean {
  return useSyncExternalStore(watch, () => pending > 0);
}

export interface Asked<T> {
  answer?: T;
  failure?: ApiError;
  /** What `answer` is the answer to. */
  params: Params;
  /** The answer or failure is to an earlier question, and stays in view until the new one's is there. */
  isStale: boolean;
}

/** Asks again whenever the parameters change, and not at all without them. */
export function useAnswer<T>(name: string, params: Params | undefined): Asked<T> {
  const question = params && JSON.stringify([name, params]);
  const [last, setLast] = useState<Omit<Asked<T>, "isStale"> & { question?: string }>({ params: {} });
  useEffect(() => {
    if (question === undefined) return;
    const [name, params] = JSON.parse(question) as [string, Params];
    const aborter = new AbortController();
    const settle = (result: { answer: T } | { failure: ApiError }): void => {
      if (!aborter.signal.aborted) setLast({ ...result, params, question });
    };
    get<T>(name, params, aborter.signal).then(
      (answer) => settle({ answer }),
      (failure: unknown) => settle({ failure: failure as ApiError }),
    );
    return () => aborter.abort();
  }, [question]);
  return { ...last, isStale: last.question !== question };
}
