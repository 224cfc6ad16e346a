export { FlamePanel } from "./panel";
export type { FrameKind, Profile } from "./profile";
export type { FlameView } from "./state";
