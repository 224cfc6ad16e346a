import type { ReactNode } from "react";
import { DumpsView } from "../../dumps";
import { Choice } from "../parts/controls";
import { MountedPage } from "../parts/mounted";
import { go } from "../place";
import { get } from "../server";
import type { PageProps } from "../session";
import { Lanes } from "./lanes";

const SOURCES = [["lanes", "Over time"], ["dumps", "Thread dumps"]] as const;

export function Threads(props: PageProps): ReactNode {
  const { hasLanes, hasDumps } = props.session;
  const source = !hasLanes || (hasDumps && props.place.source === "dumps") ? "dumps" : "lanes";
  const lead = hasLanes && hasDumps && <Choice label="Source" options={SOURCES} value={source} onChoose={(it) => go({ page: "threads", source: it })} />;
  if (source === "lanes") return <Lanes {...props} lead={lead} />;
  return (
    <>
      {lead && <div className="toolbar">{lead}</div>}
      <MountedPage View={DumpsView} get={get} place={props.place} />
    </>
  );
}
