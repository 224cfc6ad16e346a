import { useEffect, useId, useState, type ReactNode } from "react";

interface Props {
  label: string;
  value: string;
  onCommit: (text: string) => void;
  type?: "text" | "search";
  placeholder?: string;
  options?: string[];
  /** Commits whenever the typing pauses, too. */
  isEager?: boolean;
}

const PAUSE_MILLIS = 250;

/** A text box that commits on Enter, on leaving it, and when it is cleared or an option is picked. */
export function Field({ label, value, onCommit, type = "text", placeholder, options, isEager = false }: Props): ReactNode {
  const [draft, setDraft] = useState<string>();
  const list = useId();
  const commit = (text: string | undefined): void => {
    setDraft(undefined);
    if (text !== undefined && text !== value) onCommit(text);
  };
  useEffect(() => {
    if (!isEager || draft === undefined) return;
    const timer = setTimeout(() => commit(draft), PAUSE_MILLIS);
    return () => clearTimeout(timer);
  });
  return (
    <>
      <input
        type={type}
        aria-label={label}
        title={label}
        placeholder={placeholder}
        spellCheck={false}
        autoComplete="off"
        list={options && list}
        className={type === "search" && value !== "" ? "in-use" : undefined}
        value={draft ?? value}
        onChange={({ target, nativeEvent }) => {
          const isPicked = !(nativeEvent instanceof InputEvent) || nativeEvent.inputType === "insertReplacementText";
          if (type === "search" && (isPicked || target.value === "")) commit(target.value);
          else setDraft(target.value);
        }}
        onBlur={() => commit(draft)}
        onKeyDown={({ key }) => key === "Enter" && commit(draft)}
      />
      {options && <datalist id={list}>{options.map((option) => <option key={option} value={option} />)}</datalist>}
    </>
  );
}
