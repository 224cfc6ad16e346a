import { useEffect, useState, type ReactNode } from "react";
import { fetchJson, urlOf, useIsBusy } from "./server";

interface Report {
  stage: string;
  done: number;
  total: number;
  changed: string[];
  warnings: string[];
}

const BUSY_MILLIS = 300;
const IDLE_MILLIS = 2000;

/** How far the server has come, and what is amiss with it or with the files. */
export function Status(): ReactNode {
  const isBusy = useIsBusy();
  const [report, setReport] = useState<Report>();
  const [failure, setFailure] = useState<string>();
  const [isSlow, setSlow] = useState(false);
  const [dismissed, setDismissed] = useState<string[]>([]);
  useEffect(() => {
    let isCurrent = true;
    const poll = async (): Promise<void> => {
      const answer = await fetchJson<Report>(urlOf("status")).catch((error: unknown) => error as Error);
      if (!isCurrent) return;
      setFailure(answer instanceof Error ? answer.message : undefined);
      if (!(answer instanceof Error)) setReport(answer);
      setSlow(isBusy);
      timer = setTimeout(() => void poll(), isBusy ? BUSY_MILLIS : IDLE_MILLIS);
    };
    let timer = setTimeout(() => void poll(), BUSY_MILLIS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      setSlow(false);
    };
  }, [isBusy]);
  const warnings = report?.warnings.filter((warning) => !dismissed.includes(warning)) ?? [];
  return (
    <div className="status" aria-busy={isBusy}>
      {isSlow && report && <Progress {...report} />}
      {failure !== undefined && <p className="banner critical" role="alert">{failure}</p>}
      {report?.changed.map((file) => (
        <p key={file} className="banner critical" role="alert">
          {file} has changed since it was opened. Run <code>jheft open</code> again to see what it holds now.
        </p>
      ))}
      {warnings.length > 0 && (
        <div className="banner warning" role="status">
          <ul>{warnings.map((warning) => <li key={warning}>{warning}</li>)}</ul>
          <button className="link" onClick={() => setDismissed([...dismissed, ...warnings])}>Dismiss</button>
        </div>
      )}
    </div>
  );
}

function Progress({ stage, done, total }: Report): ReactNode {
  const isKnown = done < total;
  return (
    <label className="progress">
      {isKnown ? stage : "working"}…
      <progress max={total || 1} value={isKnown ? done : undefined} />
    </label>
  );
}
