import { useMemo, type ReactNode } from "react";
import { stackList } from "../../findings/stack";
import { formatCount, formatExact } from "../../format";
import { Answered } from "../parts/answered";
import { CloseButton } from "../parts/controls";
import { Mounted } from "../parts/mounted";
import { go, linkTo } from "../place";
import { useAnswer } from "../server";

interface Relation {
  field: string;
  value: string;
  run: number;
  events: [type: string, count: number][];
}

interface Detail {
  type: string;
  fields: [label: string, value: string, condition: string | null][];
  stack: string[];
  related: Relation[];
}

export function EventDetail({ event, hasRuns }: { event: string; hasRuns: boolean }): ReactNode {
  const asked = useAnswer<Detail>("event", { place: event });
  return (
    <aside className="column panel" aria-label="Event">
      <CloseButton label="Close the event" onClose={() => go({ event: undefined })} />
      <Answered asked={asked} className="details">
        {({ type, fields, stack, related }) => (
          <>
            <h2>{type}</h2>
            <dl className="fields">
              {fields.map(([label, value, filter], i) => (
                <div key={i}>
                  <dt>{label}</dt>
                  <dd>{filter === null ? value : <a href={linkTo({ page: "events", filter, event })} title="Show all events with this value">{value}</a>}</dd>
                </div>
              ))}
            </dl>
            {related.map((relation) => <Related key={relation.field} {...{ relation, event, hasRuns }} />)}
            {stack.length > 0 && <section><h3>Stack</h3><Stack frames={stack} /></section>}
          </>
        )}
      </Answered>
    </aside>
  );
}

/** The counts are of the whole run, so the links take the range and the thread filter off. */
function Related({ relation: { field, value, run, events }, event, hasRuns }: { relation: Relation; event: string; hasRuns: boolean }): ReactNode {
  const place = { page: "events", filter: `${field}=${value}`, event, run: hasRuns ? String(run) : undefined, from: undefined, to: undefined, thread: undefined };
  return (
    <section>
      <h3>Same <code>{field}</code></h3>
      <p><a href={linkTo(place)}>Show related: {formatExact(events.reduce((sum, [, count]) => sum + count, 0), "events")}</a></p>
      <ul className="related">
        {events.map(([type, count]) => <li key={type}><a href={linkTo({ ...place, type })}>{type}</a> <span className="muted">{formatCount(count)}</span></li>)}
      </ul>
    </section>
  );
}

function Stack({ frames }: { frames: string[] }): ReactNode {
  const make = useMemo(
    () => (host: HTMLElement) => {
      const list = host.appendChild(stackList(frames));
      return { destroy: () => list.remove() };
    },
    [frames],
  );
  return <Mounted make={make} />;
}
