import { useState, type ReactNode } from "react";
import type { Place } from "../../api";
import { formatCount } from "../../format";
import { groupBy } from "../../group-by";
import { go, linkTo } from "../place";

export interface Entries {
  types: { name: string; label: string; categories: string[]; count: number }[];
  views: { name: string; title: string; group: string }[];
}

interface Leaf {
  path: string[];
  label: string;
  name: string;
  count?: number;
  place: Place;
}

const SETTINGS = ["jvm-information", "jvm-flags", "gc-configuration", "heap-configuration", "system-properties", "environment-variables", "active-settings"];
/** These are written when a recording starts, so that most ranges would hide them. */
const UNFILTERED = { from: undefined, to: undefined, thread: undefined };

function leavesOf({ types, views }: Entries): Leaf[] {
  const settings = SETTINGS.flatMap((name) => views.filter((view) => view.name === name));
  return [
    { path: [], label: "All events", name: "", count: types.reduce((sum, { count }) => sum + count, 0), place: {} },
    ...types.map(({ name, label, categories, count }) => ({ path: ["Event types", ...categories], label, name, count, place: { type: name } })),
    ...views.map(({ name, title, group }) =>
      settings.some((view) => view.name === name)
        ? { path: ["JVM settings"], label: title, name, place: { view: name, ...UNFILTERED } }
        : { path: ["Views", group], label: title, name, place: { view: name } },
    ),
  ];
}

/** The event types, views and settings as a tree or, on a narrow screen, as a menu. */
export function Catalogue({ entries, place }: { entries: Entries; place: Place }): ReactNode {
  const [text, setText] = useState("");
  const [leaves, current] = [leavesOf(entries), place.view ?? place.type ?? ""];
  const found = leaves.filter(({ label, name }) => `${label} ${name}`.toLowerCase().includes(text.toLowerCase()));
  return (
    <>
      <input type="search" aria-label="Find a type or a view" placeholder="Find a type or a view" value={text} onChange={({ target }) => setText(target.value)} />
      <nav aria-label="Types and views">
        <Branches leaves={found} depth={0} current={current} isSearch={text !== ""} />
        {found.length === 0 && <p className="empty">No type or view has this name.</p>}
      </nav>
      <select aria-label="Type or view" value={current} onChange={({ target }) => go({ page: "events", ...leaves.find(({ name }) => name === target.value)?.place })}>
        {groupBy(leaves, ({ path }) => path.at(0)).map(([title = "Everything", members]) => (
          <optgroup key={title} label={title}>{members.map(({ name, label }) => <option key={name} value={name}>{label}</option>)}</optgroup>
        ))}
      </select>
    </>
  );
}

function Branches({ leaves, depth, current, isSearch }: { leaves: Leaf[]; depth: number; current: string; isSearch: boolean }): ReactNode {
  return groupBy(leaves, ({ path }) => path.at(depth)).map(([title, members]) =>
    title === undefined ? (
      members.map(({ name, label, count, place }) => (
        <a key={name} href={linkTo({ page: "events", ...place })} title={name} aria-current={name === current}>
          <span>{label}</span> {count !== undefined && <span className="muted">{formatCount(count)}</span>}
        </a>
      ))
    ) : (
      <details key={title} open={isSearch || depth === 0 || title === "Java Application" || members.some(({ name }) => name === current)}>
        <summary>{title}</summary>
        <Branches leaves={members} depth={depth + 1} {...{ current, isSearch }} />
      </details>
    ),
  );
}
