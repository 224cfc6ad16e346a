import { useMemo, type ReactNode } from "react";
import type { Params } from "../../api";
import type { Chart } from "../../chart";
import { formatWeight } from "../../format";
import { Answered } from "../parts/answered";
import { formatNanos } from "../parts/cells";
import { MountedChart } from "../parts/mounted";
import { go } from "../place";
import { ProfileView } from "../profile/profile-view";
import { useAnswer } from "../server";
import { placeOf, type PageProps } from "../session";
import type { Breakdown } from "../timeline";

const KEYS = [["target", "Class"], ["thread", "Thread"], ["site", "Site"]] as const;
const SLICES = 80;

export function Memory(props: PageProps): ReactNode {
  const above = (params: Params, by: string): ReactNode => <OverTime {...props} params={{ ...params, by, slices: SLICES }} />;
  return <ProfileView {...props} profile="alloc" keys={KEYS} lead={<h2>Allocated</h2>} above={above} />;
}

function OverTime({ session, scope, params }: PageProps & { params: Params }): ReactNode {
  const asked = useAnswer<Breakdown>("timeline", params);
  const chart = useMemo(() => asked.answer && chartOf(asked.answer, scope.utcOffsetSeconds), [asked.answer, scope.utcOffsetSeconds]);
  return (
    <div className="over-time">
      <Answered asked={{ ...asked, answer: chart }}>
        {(chart) => <MountedChart chart={chart} height={120} range={scope.range} onSelect={(range) => go(placeOf(session, range))} />}
      </Answered>
    </div>
  );
}

function chartOf({ unit, startNanos, sliceNanos, series }: Breakdown, utcOffsetSeconds: number): Chart {
  const total = series.flatMap(([, weights]) => weights).reduce((sum, weight) => sum + weight, 0);
  const drawn = series.filter(([, weights]) => weights.some((weight) => weight > 0));
  return {
    title: `${formatWeight(total, unit)} over time, in steps of ${formatNanos(sliceNanos)}`,
    unit,
    utcOffsetSeconds,
    style: "stacked",
    series: drawn.map(([name, weights]) => ({
      name: name?.replace(/^(?:[a-z][\w$]*\.)+(?=[A-Z])/, "") ?? "Others",
      points: weights.map((weight, i) => [(startNanos + i * sliceNanos) / 1e6, weight]),
    })),
  };
}
