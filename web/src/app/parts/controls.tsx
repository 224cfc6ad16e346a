import type { ReactNode } from "react";

interface ChoiceProps {
  label: string;
  /** Values with their labels. */
  options: readonly (readonly [string, string])[];
  value: string;
  onChoose: (value: string) => void;
  look?: "segmented" | "tabs";
}

export function Choice({ label, options, value, onChoose, look = "segmented" }: ChoiceProps): ReactNode {
  return (
    <div className={`${look} choice`} role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChoose(option)}>{text}</button>
      ))}
    </div>
  );
}

/** The value if it is among the options, and otherwise the first of those. */
export function oneOf(options: readonly (readonly [string, string])[], value: string | undefined): string {
  return (options.find(([option]) => option === value) ?? options[0])[0];
}

/** Something that narrows the page, with the way to take it off. */
export function Chip({ label, text, onRemove }: { label: string; text: string; onRemove: () => void }): ReactNode {
  return (
    <span className="chip" title={text}>
      <span className="muted">{label}</span>
      <code>{text}</code>
      <button aria-label={`Remove ${label.toLowerCase()} ${text}`} onClick={onRemove}>✕</button>
    </span>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): ReactNode {
  return notes.length > 0 && <p className="notes">{notes.join(" ")}</p>;
}

export function CloseButton({ label, onClose }: { label: string; onClose: () => void }): ReactNode {
  return <button className="close" aria-label={label} title={label} onClick={onClose}>✕</button>;
}
