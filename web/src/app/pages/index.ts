import type { ComponentType } from "react";
import { profileParams } from "../profile/profile-view";
import type { Subject } from "../scope-bar";
import { type PageProps, type Session } from "../session";
import { Collections } from "./collections";
import { Compare } from "./compare";
import { Events } from "./events";
import { Findings } from "./findings";
import { Heap } from "./heap";
import { Locks } from "./locks";
import { Memory } from "./memory";
import { chosenProfile, Profiles } from "./profiles";
import { Threads } from "./threads";

export interface PageEntry {
  name: string;
  label: string;
  Content: ComponentType<PageProps>;
  /** Whether the files have data for it. */
  isShown: (session: Session) => boolean;
  /** Missing for a page that knows neither time nor threads. */
  timeline?: (props: PageProps) => Subject;
}

const firstProfile = (): Subject => ({ params: {} });
const PAUSES = { title: "GC pauses", params: { event: "jdk.GCPhasePause", weight: "duration", thread: undefined } };

export const PAGES: PageEntry[] = [
  { name: "compare", label: "Compare", Content: Compare, isShown: (session) => session.hasComparison },
  { name: "findings", label: "Findings", Content: Findings, isShown: (session) => session.hasFindings, timeline: firstProfile },
  {
    name: "profiles",
    label: "Profiles",
    Content: Profiles,
    isShown: (session) => session.profiles.length > 0,
    timeline: (props) => ({ params: profileParams(chosenProfile(props), props.place) }),
  },
  {
    name: "memory",
    label: "Memory",
    Content: Memory,
    isShown: (session) => session.profiles.includes("alloc"),
    timeline: ({ place }) => ({ params: profileParams("alloc", place) }),
  },
  { name: "gc", label: "Garbage collections", Content: Collections, isShown: (session) => session.hasCollections, timeline: () => PAUSES },
  { name: "locks", label: "Locks", Content: Locks, isShown: (session) => session.profiles.includes("lock"), timeline: () => ({ params: { profile: "lock" } }) },
  { name: "threads", label: "Threads", Content: Threads, isShown: (session) => session.hasLanes || session.hasDumps, timeline: firstProfile },
  {
    name: "events",
    label: "Events",
    Content: Events,
    isShown: (session) => session.runs.length > 0,
    timeline: ({ place }) => ({ params: { event: place.type } }),
  },
  { name: "heap", label: "Heap", Content: Heap, isShown: (session) => session.heaps.length > 0 },
];
