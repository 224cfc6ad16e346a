import type { ReactNode } from "react";
import { Choice } from "../parts/controls";
import { go } from "../place";
import { ProfileView } from "../profile/profile-view";
import type { PageProps } from "../session";

/** A short label and, where the cost is about something, what that is. */
const KINDS: Partial<Record<string, { label: string; target?: string; isBySite?: boolean }>> = {
  cpu: { label: "CPU" },
  wall: { label: "Wall" },
  alloc: { label: "Allocation", target: "Type" },
  live: { label: "Live", target: "Type" },
  lock: { label: "Lock", target: "Lock", isBySite: true },
  io: { label: "I/O", target: "File or host", isBySite: true },
  exceptions: { label: "Exceptions", target: "Type", isBySite: true },
  native: { label: "Native", isBySite: true },
};

export const labelOf = (profile: string): string => KINDS[profile]?.label ?? profile;

export function chosenProfile({ session: { profiles }, place }: PageProps): string {
  return profiles.find((name) => name === place.profile) ?? profiles[0];
}

export function Profiles(props: PageProps): ReactNode {
  const { session, place } = props;
  const profile = chosenProfile(props);
  const { target, isBySite = false } = KINDS[profile] ?? {};
  const keys: [string, string][] = [["method", "Method"], ["line", "Line"], ["class", "Class"], ["package", "Package"]];
  // The leaf of a wait or a throw is always the same method of the JDK.
  keys.splice(isBySite ? 0 : 1, 0, ["site", "Site"]);
  if (session.runs.length > 0) keys.push(["thread", "Thread"]);
  if (target !== undefined) keys.push(["target", target]);
  const options = session.profiles.map((name) => [name, labelOf(name)] as const);
  const lead = <Choice label="Profile" options={options} value={profile} onChoose={(name) => go({ page: "profiles", profile: name, measure: place.measure })} />;
  return <ProfileView {...props} {...{ profile, keys, lead }} />;
}
