import type { ReactNode } from "react";
import type { Params } from "../../api";
import { formatCount, formatExact } from "../../format";
import { escapePattern } from "../../names";
import { pageOf, type Column } from "../../table";
import { Answered } from "../parts/answered";
import { codeName, formatNanos, shareColumn } from "../parts/cells";
import { Chip, Notes } from "../parts/controls";
import { ListTable, Table, useList } from "../parts/table";
import { go } from "../place";
import { Flame } from "../profile/flame";
import { amountColumn, nameColumn, samplesColumn, type Row, type Top } from "../profile/ranking";
import { useAnswer } from "../server";
import { threadPattern, type PageProps } from "../session";

interface LockClass {
  class: string;
  /** A condition on this field chooses the waits for it. */
  field: string;
  nanos: number;
  waits: number;
}

const conditionOf = (lock: LockClass): string => `${lock.field}=${lock.class}`;

export function Locks(props: PageProps): ReactNode {
  const { place, scope } = props;
  const params = { ...scope.params, include: place.include && `^${escapePattern(place.include)}$` };
  const asked = useAnswer<{ classes: LockClass[]; notes: string[] }>("locks", params);
  const classes = asked.answer?.classes ?? [];
  const total = classes.reduce((sum, lock) => sum + lock.nanos, 0);
  const chosen = classes.find((lock) => conditionOf(lock) === place.lock) ?? classes.at(0);
  const columns: Column<LockClass>[] = [
    { label: "Class of the lock", width: "minmax(9rem, 1fr)", cell: (lock) => codeName(lock.class) },
    { label: "Waited", width: "4.8rem", numeric: true, cell: (lock) => formatNanos(lock.nanos) },
    shareColumn((lock) => lock.nanos, total),
    { label: "Waits", width: "4.8rem", numeric: true, cell: (lock) => formatCount(lock.waits) },
  ];
  return (
    <>
      <div className="toolbar">
        <h2>Waited for locks</h2>
        {asked.answer && (
          <p className="headline">
            <b>{formatNanos(total)}</b> <span className="muted">in {formatExact(classes.reduce((sum, lock) => sum + lock.waits, 0), "waits")}</span>
          </p>
        )}
        {place.include !== undefined && <Chip label="Through" text={place.include} onRemove={() => go({ include: undefined, query: undefined })} />}
      </div>
      <Notes notes={asked.answer?.notes ?? []} />
      <Answered asked={asked} className="locks">
        {() => (
          <>
            <div className="panel">
              <Table
                content={{
                  label: "Classes",
                  columns,
                  key: JSON.stringify(asked.params),
                  load: pageOf(classes),
                  onChoose: (lock) => go({ lock: conditionOf(lock), address: undefined, focus: undefined }),
                  isChosen: (lock) => conditionOf(lock) === (chosen && conditionOf(chosen)),
                  empty: "The waits do not name their locks.",
                }}
              />
            </div>
            {chosen && <OneClass {...props} lock={chosen} params={{ ...params, profile: "lock" }} />}
          </>
        )}
      </Answered>
    </>
  );
}

function OneClass({ place, lock, params }: PageProps & { lock: LockClass; params: Params }): ReactNode {
  const ofClass = { ...params, where: [conditionOf(lock)] };
  const chosen = place.address === undefined ? ofClass : { ...params, where: [conditionOf(lock), `address=${place.address}`] };
  const hasOwners = lock.field === "monitorClass";
  const instances = useList<Top>("top", { ...ofClass, by: "address" });
  const waiters = useList<Top>("top", { ...chosen, by: "thread" });
  const owners = useList<Top>("top", hasOwners ? { ...chosen, by: "previousOwner" } : undefined);
  const figures = (top: Top): Column<Row>[] => [amountColumn("Waited", "self", top), shareColumn((row) => row.self, top.total), samplesColumn("Waits")];
  const address = ({ name }: Row): string => (/^\d+$/.test(name) ? `0x${BigInt(name).toString(16)}` : name);
  return (
    <>
      <div className="panel">
        <ListTable list={instances}>
          {(top) => ({
            label: "Instances",
            columns: [{ ...nameColumn("Instance, by its address", false), cell: address }, ...figures(top)],
            onChoose: (row) => go({ lock: conditionOf(lock), address: address(row) === place.address ? undefined : address(row), focus: undefined }),
            isChosen: (row) => address(row) === place.address,
            empty: "",
          })}
        </ListTable>
      </div>
      <div className="panel">
        <ListTable list={waiters}>
          {(top) => ({ label: "Waiters", columns: [nameColumn("Waiter", false), ...figures(top)], onChoose: (row) => go({ thread: threadPattern(row.name) }), empty: "" })}
        </ListTable>
      </div>
      <div className="panel">
        {hasOwners ? (
          <ListTable list={owners}>{(top) => ({ label: "Owners", columns: [nameColumn("Owner before the waiter", false), ...figures(top)], empty: "" })}</ListTable>
        ) : (
          <p className="empty">A recording names the owner only for a monitor. For this kind of lock, <code>jheft dump threads</code> shows it.</p>
        )}
      </div>
      <section className="column lock-stacks" aria-label="Stacks of the waiters">
        <h3>Where they wait for <code>{lock.class}{place.address === undefined ? "" : ` at ${place.address}`}</code></h3>
        <Flame params={chosen} place={place} />
      </section>
    </>
  );
}
