// The components that standalone pages share know no React. These hold them.
import { useLayoutEffect, useMemo, useRef, type ReactNode } from "react";
import type { Get, PageContext, Place } from "../../api";
import { TimeChart, type Chart, type TimeRange } from "../../chart";
import { go } from "../place";

interface Destroyable {
  destroy(): void;
}

/** Makes the component anew whenever `make` changes. */
export function Mounted({ make, className }: { make: (host: HTMLElement) => Destroyable; className?: string }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const made = host.current && make(host.current);
    return () => made?.destroy();
  }, [make]);
  return <div ref={host} className={className} />;
}

/** The latest value, for callbacks that outlive a render. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });
  return latest;
}

type PageView = new (host: HTMLElement, context: PageContext) => Destroyable & { show(place: Place): void };

export function MountedPage({ View, get, place }: { View: PageView; get: Get; place: Place }): ReactNode {
  const view = useRef<InstanceType<PageView>>(undefined);
  const make = useMemo(() => (host: HTMLElement) => (view.current = new View(host, { get, go })), [View, get]);
  useLayoutEffect(() => view.current?.show(place), [place, make]);
  return <Mounted make={make} className="fill" />;
}

interface ChartProps {
  /** Must keep its identity between renders. */
  chart: Chart;
  height: number;
  range: TimeRange;
  onSelect: (range: TimeRange | undefined) => void;
  onPick?: (epochMillis: number) => void;
}

export function MountedChart({ chart, height, range: [from, to], onSelect, onPick }: ChartProps): ReactNode {
  const handlers = useLatest({ onSelect, onPick });
  const canPick = onPick !== undefined;
  const make = useMemo(
    () => (host: HTMLElement) =>
      new TimeChart(host, chart, {
        height,
        range: [from, to],
        onSelect: (range) => handlers.current.onSelect(range),
        onPick: canPick ? (time) => handlers.current.onPick?.(time) : undefined,
      }),
    [chart, height, from, to, handlers, canPick],
  );
  return <Mounted make={make} />;
}
