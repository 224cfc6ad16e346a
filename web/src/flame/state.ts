import type { Theme } from "../theme";
import { CalleeTree } from "./callee-tree";
import { CallerTree } from "./caller-tree";
import type { Profile } from "./profile";
import { heaviestMatches, matchedWeight, matchFrames, type Query } from "./search";
import { NONE, ROOT, Stacks } from "./stacks";
import type { FlameTree, FrameSet } from "./tree";

/** A flame grows up from its root; an icicle hangs down from it. */
export type Orientation = "flame" | "icicle";
export type Search = { status: "none" | "invalid" } | { status: "done"; frames: FrameSet; weight: number };

/** What the user has chosen, in terms that outlast one profile. */
export interface FlameView {
  inverted: boolean;
  /** The names from the root to the frame that fills the width. */
  focus: string[];
  query: string;
  regex: boolean;
}

/** What is being looked at. It knows nothing of the DOM; controls change it and views subscribe. */
export class FlameState {
  private stacks: Stacks;
  private readonly listeners = new Set<() => void>();
  private currentTree: FlameTree;
  private currentView: FlameView = { inverted: false, focus: [], query: "", regex: false };
  private currentFocus = ROOT;
  private currentSearch: Search = { status: "none" };
  private currentOrientation: Orientation = "flame";
  private currentTheme: Theme = "light";
  private matches?: { seen: number[]; unseen: Iterator<number, undefined> };

  constructor(profile: Profile) {
    this.stacks = new Stacks(profile);
    this.currentTree = this.plantTree();
  }

  /** Returns the function that unsubscribes. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  get profile(): Profile {
    return this.stacks.profile;
  }

  get view(): FlameView {
    return this.currentView;
  }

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
    return this.view.inverted;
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
    this.currentView = { ...this.view, focus: this.tree.pathTo(node) };
    this.notify();
  }

  resetZoom(): void {
    this.zoom(ROOT);
  }

  setInverted(inverted: boolean): void {
    if (inverted !== this.inverted) this.setView({ ...this.view, inverted, focus: [] });
  }

  setView(view: FlameView): void {
    const old = this.view;
    this.currentView = view;
    const turned = view.inverted !== old.inverted;
    if (turned) this.currentTree = this.plantTree();
    if (turned || view.query !== old.query || view.regex !== old.regex) this.runSearch();
    if (turned || view.focus !== old.focus) this.currentFocus = this.tree.find(view.focus);
    this.notify();
  }

  /** Shows another profile, or another cut of this one, in the same view. */
  setProfile(profile: Profile): void {
    const { matchNumber } = this;
    this.stacks = new Stacks(profile);
    this.currentTree = this.plantTree();
    this.currentFocus = this.tree.find(this.view.focus);
    this.runSearch();
    this.match(matchNumber - 1);
    this.notify();
  }

  setOrientation(orientation: Orientation): void {
    this.currentOrientation = orientation;
    this.notify();
  }

  setTheme(theme: Theme): void {
    this.currentTheme = theme;
    this.notify();
  }

  setQuery({ text, regex }: Query): void {
    this.setView({ ...this.view, query: text, regex });
  }

  /** Zooms to the next lighter match, or after the lightest to the heaviest. */
  nextMatch(): void {
    const node = this.match(this.matchNumber) ?? this.match(0);
    if (node !== undefined) this.zoom(node);
  }

  /** Zooms to the next heavier match, if there is one. */
  previousMatch(): void {
    if (this.matches && this.matchNumber > 1) this.zoom(this.matches.seen[this.matchNumber - 2]);
  }

  /** The match of this rank, from 0 for the heaviest. */
  private match(rank: number): number | undefined {
    if (this.search.status !== "done" || rank < 0) return undefined;
    const { seen, unseen } = (this.matches ??= { seen: [], unseen: heaviestMatches(this.tree, this.search.frames) });
    while (seen.length <= rank) {
      const found = unseen.next().value;
      if (found === undefined) break;
      seen.push(found);
    }
    return seen.at(rank);
  }

  private plantTree(): FlameTree {
    return this.inverted && !this.profile.cut ? new CallerTree(this.stacks) : new CalleeTree(this.stacks);
  }

  private runSearch(): void {
    const { query: text, regex } = this.view;
    const frames = text === "" ? undefined : matchFrames(this.profile.names, { text, regex });
    this.currentSearch = frames
      ? { status: "done", frames, weight: this.profile.cut?.matched ?? matchedWeight(this.stacks, frames) }
      : { status: text === "" ? "none" : "invalid" };
    this.matches = undefined;
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
