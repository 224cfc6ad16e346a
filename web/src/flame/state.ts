import { CalleeTree } from "./callee-tree";
import { CallerTree } from "./caller-tree";
import type { Profile } from "./profile";
import { heaviestMatches, matchedWeight, matchFrames, type Query } from "./search";
import { NONE, ROOT, Stacks } from "./stacks";
import type { FlameTree, FrameSet } from "./tree";

/** A flame grows up from its root; an icicle hangs down from it. */
export type Orientation = "flame" | "icicle";
export type Theme = "light" | "dark";
export type Search = { status: "none" | "invalid" } | { status: "done"; frames: FrameSet; weight: number };

/** What is being looked at. It knows nothing of the DOM; controls change it and views subscribe. */
export class FlameState {
  private readonly stacks: Stacks;
  private readonly listeners = new Set<() => void>();
  private currentTree: FlameTree;
  private currentFocus = ROOT;
  private currentSearch: Search = { status: "none" };
  private currentOrientation: Orientation = "flame";
  private currentTheme: Theme = "light";
  private matches?: { seen: number[]; unseen: Iterator<number, undefined> };

  constructor(readonly profile: Profile) {
    this.stacks = new Stacks(profile);
    this.currentTree = new CalleeTree(this.stacks);
  }

  /** Returns the function that unsubscribes. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  get total(): number {
    return this.stacks.total[ROOT];
  }

  get tree(): FlameTree {
    return this.currentTree;
  }

  /** The node that fills the width. */
  get focus(): number {
    return this.currentFocus;
  }

  get search(): Search {
    return this.currentSearch;
  }

  get inverted(): boolean {
    return this.tree instanceof CallerTree;
  }

  get orientation(): Orientation {
    return this.currentOrientation;
  }

  get theme(): Theme {
    return this.currentTheme;
  }

  /** The focus's place among the matches stepped through, from 1; 0 if it is none of them. */
  get matchNumber(): number {
    return (this.matches?.seen.indexOf(this.focus) ?? -1) + 1;
  }

  nameOf(node: number): string {
    const frame = this.tree.frame[node];
    return frame === NONE ? "all" : this.profile.names[frame];
  }

  zoom(node: number): void {
    this.currentFocus = node;
    this.notify();
  }

  resetZoom(): void {
    this.zoom(ROOT);
  }

  setInverted(inverted: boolean): void {
    if (inverted === this.inverted) return;
    this.currentTree = inverted ? new CallerTree(this.stacks) : new CalleeTree(this.stacks);
    this.matches = undefined;
    this.resetZoom();
  }

  setOrientation(orientation: Orientation): void {
    this.currentOrientation = orientation;
    this.notify();
  }

  setTheme(theme: Theme): void {
    this.currentTheme = theme;
    this.notify();
  }

  setQuery(query: Query): void {
    const frames = query.text === "" ? undefined : matchFrames(this.profile.names, query);
    this.currentSearch = frames
      ? { status: "done", frames, weight: matchedWeight(this.stacks, frames) }
      : { status: query.text === "" ? "none" : "invalid" };
    this.matches = undefined;
    this.notify();
  }

  /** Zooms to the next lighter match, or after the lightest to the heaviest. */
  nextMatch(): void {
    if (this.search.status !== "done" || this.search.weight === 0) return;
    const { seen, unseen } = (this.matches ??= { seen: [], unseen: heaviestMatches(this.tree, this.search.frames) });
    const next = this.matchNumber;
    const found = next === seen.length ? unseen.next().value : undefined;
    if (found !== undefined) seen.push(found);
    this.zoom(seen[next % seen.length]);
  }

  /** Zooms to the next heavier match, if there is one. */
  previousMatch(): void {
    if (this.matches && this.matchNumber > 1) this.zoom(this.matches.seen[this.matchNumber - 2]);
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
