import { useMemo, type ReactNode } from "react";
import type { Place } from "../../api";
import type { Chart } from "../../chart";
import { FindingsView, type Focus, type Report } from "../../findings";
import { Answered } from "../parts/answered";
import { Mounted, MountedChart } from "../parts/mounted";
import { go } from "../place";
import { methodPlace } from "../profile/profile-view";
import { useAnswer } from "../server";
import { placeOf, type PageProps, type Session } from "../session";

interface Answer extends Report {
  charts: Chart[];
}

export function Findings({ session, scope }: PageProps): ReactNode {
  const asked = useAnswer<Answer>("findings", scope.params);
  return (
    <Answered asked={asked} className="reading">
      {(report) => (
        <>
          <List report={report} session={session} />
          {report.charts.length > 0 && <h2>Over time</h2>}
          <div className="charts">
            {report.charts.map((chart) => <MountedChart key={chart.title} chart={chart} height={130} range={scope.range} onSelect={(range) => go(placeOf(session, range))} />)}
          </div>
        </>
      )}
    </Answered>
  );
}

function List({ report, session }: { report: Report; session: Session }): ReactNode {
  const make = useMemo(() => {
    const onFocus = (focus: Focus): void => go(evidenceFor(focus, session) ?? {});
    return (host: HTMLElement) => new FindingsView(host, report, { onFocus, canFocus: (focus) => evidenceFor(focus, session) !== undefined });
  }, [report, session]);
  return (
    <>
      <ul className="about muted">{report.about.map((line, i) => <li key={i}>{line}</li>)}</ul>
      <Mounted make={make} />
    </>
  );
}

/** Where a finding's evidence is, already narrowed to it, if the files have such a page. */
function evidenceFor({ page, profile, method, event }: Focus, session: Session): Place | undefined {
  const stacks = method === null ? {} : methodPlace(method, "stacks");
  const dumps = session.hasDumps ? { page: "threads", source: "dumps" } : undefined;
  const places: Record<Focus["page"], Place | false | undefined> = {
    profiles: session.profiles.includes(profile ?? "cpu") && { page, profile: profile ?? "cpu", ...stacks },
    memory: session.profiles.includes("alloc") && { page, by: "site", ...stacks },
    gc: session.hasCollections && { page, sort: "-pause" },
    locks: session.profiles.includes("lock") ? { page, include: method ?? undefined, query: method ?? undefined } : dumps,
    threads: dumps ?? (session.hasLanes && { page }),
    events: session.runs.length > 0 && { page, type: event ?? undefined },
    heap: session.heaps.length > 0 && { page },
  };
  return places[page] || undefined;
}
