export { CATEGORY_NAMES, categoryOf, type Category } from "./category";
export { FlameGraph } from "./flame-graph";
export { formatExact, formatShare, formatWeight } from "../format";
export { colorOf } from "./palette";
export type { FrameKind, Profile } from "./profile";
export { FlameState } from "./state";
