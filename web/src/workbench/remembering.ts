import type { PageContext, Params } from "../api";

/** A context that asks only once for each of these answers, which take no parameters. */
export function remembering({ get, go }: PageContext, names: string[]): PageContext {
  const answers = new Map<string, Promise<unknown>>();
  return {
    go,
    get: <Answer>(name: string, params?: Params, signal?: AbortSignal) => {
      if (!names.includes(name)) return get<Answer>(name, params, signal);
      if (!answers.has(name)) answers.set(name, get(name));
      return answers.get(name) as Promise<Answer>;
    },
  };
}
