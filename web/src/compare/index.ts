export { CompareView } from "./compare-view";
export type { Comparison, Move } from "./comparison";
