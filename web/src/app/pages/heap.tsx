import { useMemo, type ReactNode } from "react";
import type { Get } from "../../api";
import { HeapView } from "../../heap";
import { MountedPage } from "../parts/mounted";
import { go } from "../place";
import { get } from "../server";
import type { PageProps } from "../session";

export function Heap({ session: { heaps }, place }: PageProps): ReactNode {
  const heap = place.heap ?? String(heaps.length - 1);
  const getOfHeap = useMemo((): Get => (name, params, signal) => get(name, { ...params, heap }, signal), [heap]);
  return (
    <>
      {heaps.length > 1 && (
        <div className="toolbar">
          <select aria-label="Heap dump" value={heap} onChange={({ target }) => go({ page: "heap", heap: target.value, tab: place.tab })}>
            {heaps.map((name, i) => <option key={i} value={i}>{name}</option>)}
          </select>
        </div>
      )}
      <MountedPage View={HeapView} get={getOfHeap} place={place} />
    </>
  );
}
