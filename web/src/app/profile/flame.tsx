import { useLayoutEffect, useMemo, useRef, type ReactNode } from "react";
import type { Params, Place } from "../../api";
import { FlamePanel, type FlameView, type Profile } from "../../flame";
import { Answered } from "../parts/answered";
import { Mounted, useLatest } from "../parts/mounted";
import { adjust, go } from "../place";
import { useAnswer } from "../server";

interface CutTree extends Profile {
  matched: number | null;
}

/** The whole names on a path of 2,048 frames would not fit into a request. */
const NAME_END = 16;
const SEPARATOR = "\n";

function viewIn({ inverted, focus, query = "", regex }: Place): FlameView {
  return { inverted: inverted !== undefined, focus: focus?.split(SEPARATOR) ?? [], query, regex: regex !== undefined };
}

export function focusedFrame(place: Place): string | undefined {
  return viewIn(place).focus.at(-1);
}

interface Props {
  name?: string;
  params: Params;
  place: Place;
}

/** A flame graph that the server cuts to what can be seen. Its zoom, search and inversion are in the URL. */
export function Flame({ name = "flame", params, place }: Props): ReactNode {
  const view = viewIn(place);
  const asked = useAnswer<CutTree>(name, { ...params, ...view, focus: view.focus.map((frame) => frame.slice(-NAME_END)) });
  const inverted = asked.params.inverted === true;
  const profile = useMemo(() => asked.answer && { ...asked.answer, cut: { inverted, matched: asked.answer.matched } }, [asked.answer, inverted]);
  return <Answered asked={{ ...asked, answer: profile }} className="flame">{(profile) => <Panel profile={profile} view={view} />}</Answered>;
}

function Panel({ profile, view }: { profile: Profile; view: FlameView }): ReactNode {
  const panel = useRef<FlamePanel>(undefined);
  const latest = useLatest({ profile, view });
  const make = useMemo(() => {
    const onView = ({ inverted, focus, query, regex }: FlameView): void => {
      const isTyping = query !== "" && latest.current.view.query !== "" && query !== latest.current.view.query;
      const change = isTyping ? adjust : go;
      change({ inverted: inverted ? "1" : undefined, focus: focus.join(SEPARATOR) || undefined, query: query || undefined, regex: regex ? "1" : undefined });
    };
    return (host: HTMLElement) => (panel.current = new FlamePanel(host, latest.current.profile, { view: latest.current.view, onView }));
  }, [latest]);
  useLayoutEffect(() => panel.current?.setView(view));
  useLayoutEffect(() => panel.current?.setProfile(profile), [profile]);
  return <Mounted make={make} className="fill" />;
}
