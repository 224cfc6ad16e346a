import { useMemo, useRef, type ReactNode } from "react";
import type { Place } from "../../api";
import { CompareView, type Comparison, type Move } from "../../compare";
import { Answered } from "../parts/answered";
import { Choice, oneOf } from "../parts/controls";
import { Mounted } from "../parts/mounted";
import { go } from "../place";
import { Flame } from "../profile/flame";
import { useAnswer } from "../server";
import type { PageProps } from "../session";
import { labelOf } from "./profiles";

interface Answer {
  comparison: Comparison;
  /** The profiles that have a differential flame graph. */
  profiles: string[];
}

export function Compare({ place }: PageProps): ReactNode {
  return <Answered asked={useAnswer<Answer>("compare", {})} className="reading">{(answer) => <Compared answer={answer} place={place} />}</Answered>;
}

function Compared({ answer: { comparison, profiles }, place }: { answer: Answer; place: Place }): ReactNode {
  const graph = useRef<HTMLElement>(null);
  const make = useMemo(() => {
    const onMove = ({ profile, name }: Move): void => {
      go({ profile, query: name, regex: undefined, focus: undefined });
      graph.current?.scrollIntoView();
    };
    return (host: HTMLElement) => new CompareView(host, comparison, profiles.length > 0 ? { onMove } : {});
  }, [comparison, profiles]);
  const options = profiles.map((name) => [name, labelOf(name)] as const);
  return (
    <>
      <Mounted make={make} />
      {options.length > 0 && (
        <section ref={graph} className="column difference">
          <div className="toolbar">
            <h2>Differential flame graph</h2>
            <Choice label="Profile" options={options} value={oneOf(options, place.profile)} onChoose={(profile) => go({ profile, focus: undefined })} />
          </div>
          <Flame name="compare/flame" params={{ profile: oneOf(options, place.profile) }} place={place} />
        </section>
      )}
    </>
  );
}
