import type { ReactNode } from "react";
import type { Params } from "../../api";
import { formatExact } from "../../format";
import { Catalogue, type Entries } from "../events/catalogue";
import { EventDetail } from "../events/event-detail";
import { EventTable, type Events as Listed } from "../events/event-table";
import { Answered } from "../parts/answered";
import { Notes } from "../parts/controls";
import { Field } from "../parts/field";
import { sortingIn, useList } from "../parts/table";
import { adjust, go } from "../place";
import { useAnswer } from "../server";
import type { PageProps } from "../session";

interface View extends Listed {
  title: string;
  /** Its row is best read as a list of labels and values. */
  form: boolean;
  notes: string[];
}

export function Events(props: PageProps): ReactNode {
  const { session, place } = props;
  const entries = useAnswer<Entries>("catalogue", {});
  const label = place.type === undefined ? "All events" : entries.answer?.types.find(({ name }) => name === place.type)?.label;
  return (
    <div className="events">
      <div className="column panel catalogue"><Answered asked={entries}>{(answer) => <Catalogue entries={answer} place={place} />}</Answered></div>
      {place.view === undefined ? <EventList {...props} label={label ?? ""} /> : <NamedView {...props} name={place.view} />}
      {place.event !== undefined && <EventDetail event={place.event} hasRuns={session.runs.length > 1} />}
    </div>
  );
}

/** Conditions joined by `&&`, or else text to find. */
function filterParams(filter = ""): Params {
  return /^[\w.]+\s*(!=|[=<>])/.test(filter) ? { where: filter.split("&&").map((it) => it.trim()) } : { find: filter };
}

function EventList({ place, scope, label }: PageProps & { label: string }): ReactNode {
  const sorting = sortingIn(place, { by: "startTime", descending: false });
  const list = useList<Listed>("events", { ...scope.params, ...sorting.params, ...filterParams(place.filter), event: place.type });
  return (
    <section className="column panel">
      <div className="toolbar">
        <h2 title={place.type}>{label}</h2>
        <span className="muted count">{list.answer && formatExact(list.answer.count, "events")}</span>
        <Field label="Filter" type="search" placeholder="Text, or a condition such as duration>20ms" value={place.filter ?? ""} onCommit={(text) => go({ filter: text || undefined })} />
      </div>
      <EventTable list={list} label="Events" sorting={sorting.table} chosen={place.event} onChoose={(event) => go({ event })} />
    </section>
  );
}

function NamedView({ place, scope, name }: PageProps & { name: string }): ReactNode {
  const sorting = sortingIn(place);
  const list = useList<View>("view", { ...scope.params, ...sorting.params, name, find: place.filter });
  const { title, form = false, notes = [], count = 0 } = list.answer ?? {};
  return (
    <section className="column panel">
      <div className="toolbar">
        <h2 title={`jheft view ${name}`}>{title}</h2>
        <span className="muted count">{list.answer && !form && formatExact(count, "rows")}</span>
        {!form && <Field label="Filter" type="search" placeholder="Find in the table" isEager value={place.filter ?? ""} onCommit={(text) => adjust({ filter: text || undefined })} />}
      </div>
      <Notes notes={notes} />
      {form && count > 0 ? (
        <Answered asked={list} className="details">
          {({ columns, rows }) => (
            <dl className="fields">{columns.map(({ label }, i) => <div key={i}><dt>{label}</dt><dd>{rows[0].cells[i]}</dd></div>)}</dl>
          )}
        </Answered>
      ) : (
        <EventTable list={list} label="View" sorting={sorting.table} />
      )}
    </section>
  );
}
