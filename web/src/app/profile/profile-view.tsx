import type { ReactNode } from "react";
import type { Params, Place } from "../../api";
import { formatExact, formatWeight } from "../../format";
import { escapePattern } from "../../names";
import { Answered } from "../parts/answered";
import { Chip, Choice, Notes, oneOf } from "../parts/controls";
import { Field } from "../parts/field";
import { ListTable, sortingIn, useList } from "../parts/table";
import { adjust, go } from "../place";
import { threadPattern, type PageProps } from "../session";
import { ExportMenu } from "./export-menu";
import { Flame, focusedFrame } from "./flame";
import { Neighbours } from "./neighbours";
import { rankingColumns, type Top } from "./ranking";

interface Props extends PageProps {
  profile: string;
  /** What the table can rank by, with labels. The first is the usual one. */
  keys: readonly (readonly [string, string])[];
  /** Begins the toolbar. */
  lead?: ReactNode;
  /** Lies between the toolbar and the flame graph. */
  above?: (params: Params, by: string) => ReactNode;
}

/** The field that holds what a profile's cost is about. */
const TARGET_FIELDS: Partial<Record<string, string>> = { alloc: "objectClass", exceptions: "thrownClass" };
const MEASURES = [["weight", "Weight"], ["samples", "Samples"]] as const;
const AROUND = [["context", "In context"], ["stacks", "Its stacks"], ["callers", "Callers"], ["callees", "Callees"]] as const;
const NO_METHOD = { method: undefined, around: undefined, query: undefined, focus: undefined };

export function methodPlace(method: string, around?: string): Place {
  return { method, around, query: around === "callers" || around === "callees" ? undefined : method, regex: undefined, focus: undefined };
}

export function profileParams(profile: string, place: Place): Params {
  return { profile, weight: place.measure === "samples" ? "samples" : undefined, where: place.where };
}

/** A flame graph with its tables beside it. */
export function ProfileView({ session, place, scope, profile, keys, lead, above }: Props): ReactNode {
  const { method } = place;
  const [by, around] = [oneOf(keys, place.by), oneOf(AROUND, place.around)];
  const params = { ...scope.params, ...profileParams(profile, place) };
  const sorting = sortingIn(place, { by: "self", descending: true });
  const list = useList<Top>("top", { ...params, ...sorting.params, by, find: place.find });
  const narrowed = method === undefined || around === "context" ? params : { ...params, include: `^${escapePattern(method)}$` };
  const flameParams = method !== undefined && (around === "callers" || around === "callees") ? { ...params, [around]: method } : narrowed;
  const chooseMethod = (name: string): void => go(methodPlace(name, place.around));
  const choose = (name: string): void => {
    const field = TARGET_FIELDS[profile];
    if (by === "thread") go({ thread: threadPattern(name) });
    else if (by === "class" || by === "package") go({ ...NO_METHOD, query: `${name}.`, regex: undefined });
    else if (by !== "target") chooseMethod(name.replace(/:\d+$/, ""));
    else if (field !== undefined) go({ where: `${field}=${name}`, focus: undefined });
  };
  const zoomed = focusedFrame(place);
  return (
    <>
      <div className="toolbar">
        {lead}
        {list.answer && <Headline top={list.answer} />}
        {place.where !== undefined && <Chip label="Only" text={place.where} onRemove={() => go({ where: undefined })} />}
        <span className="toolbar pushed">
          {session.runs.length > 0 && (
            <Choice label="Measure" options={MEASURES} value={oneOf(MEASURES, place.measure)} onChoose={(it) => go({ measure: it === "samples" ? it : undefined })} />
          )}
          {list.answer && <ExportMenu formats={session.formats} params={{ ...narrowed, inverted: place.inverted !== undefined }} />}
        </span>
      </div>
      <Notes notes={list.answer?.notes ?? []} />
      <Answered asked={{ ...list, isStale: false }} className="profile">
        {() => (
          <>
            {above?.(params, by)}
            <div className="split">
              <section className="column" aria-label="Flame graph">
                <Flame params={flameParams} place={place} />
                {method !== undefined && (
                  <div className="toolbar method-bar">
                    <Chip label="Method" text={method} onRemove={() => go(NO_METHOD)} />
                    <Choice label="Stacks to show" options={AROUND} value={around} onChoose={(it) => go({ ...methodPlace(method, it), inverted: undefined })} />
                  </div>
                )}
              </section>
              <section className="column panel" aria-label="Tables">
                <Choice look="tabs" label="Rank by" options={keys} value={by} onChoose={(key) => go({ by: key, sort: undefined, find: undefined })} />
                <div className="toolbar">
                  <Field label="Find in the table" placeholder="Find in the table" type="search" isEager value={place.find ?? ""} onCommit={(text) => adjust({ find: text || undefined })} />
                  {zoomed !== undefined && zoomed !== method && (
                    <button title={zoomed} onClick={() => go({ method: zoomed, around: undefined })}>Callers and callees</button>
                  )}
                </div>
                <ListTable list={list}>
                  {(top) => ({
                    ...sorting.table,
                    label: "Ranking",
                    columns: rankingColumns(keys.find(([key]) => key === list.params.by)?.[1] ?? "", String(list.params.by), top),
                    onChoose: by === "target" && !(profile in TARGET_FIELDS) ? undefined : (row) => choose(row.name),
                    isChosen: (row) => row.name === method,
                    empty: "No row has this text.",
                  })}
                </ListTable>
                {method !== undefined && (
                  <div className="neighbours">
                    {(["callers", "callees"] as const).map((direction) => <Neighbours key={direction} {...{ direction, method, params }} onChoose={chooseMethod} />)}
                  </div>
                )}
              </section>
            </div>
          </>
        )}
      </Answered>
    </>
  );
}

function Headline({ top: { total, unit, samples } }: { top: Top }): ReactNode {
  return (
    <p className="headline">
      <b title={formatExact(total, unit)}>{formatWeight(total, unit)}</b>
      {unit !== "samples" && <span className="muted"> from {formatExact(samples, "samples")}</span>}
    </p>
  );
}
