import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { PickOption } from "../src/protocol";
import { post } from "./host";

const COPIED_MS = 1500;
/** A click or key that comes sooner than this after a choice has appeared was meant for something else. */
const GUARD_MS = 600;

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

/** With `corner`, it sits on the corner of what it removes. */
type IconButtonProps = {
  icon: string;
  label: string;
  corner?: boolean;
  disabled?: boolean;
  onClick: () => void;
};

export function IconButton({ icon, label, corner, ...attributes }: IconButtonProps) {
  return (
    <button
      type="button"
      class={corner ? "icon corner" : "icon"}
      title={label}
      aria-label={label}
      {...attributes}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    post({ type: "copy", code: text });
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={label} disabled={!text} onClick={copy} />;
}

type ButtonProps = {
  primary?: boolean;
  disabled?: boolean;
  title?: string;
  onClick: (event: MouseEvent) => void;
  children: ComponentChildren;
};

export function Button({ primary, ...attributes }: ButtonProps) {
  return <button type="button" class={primary ? "primary" : "secondary"} {...attributes} />;
}

/** Whether the component has been there long enough to be acted on. */
export function useReady(): boolean {
  const [ready, setReady] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setReady(true), GUARD_MS);
    return () => clearTimeout(timer);
  }, []);
  return ready;
}

/** The second click of a double one would run the command again. */
export function runOnClick(command: string): (event: MouseEvent) => void {
  return ({ detail }) => detail < 2 && post({ type: "command", text: command });
}

type ActionsProps = { actions: PickOption[]; primary?: boolean; guarded?: boolean };

/** Buttons for the server's commands, the usual one first. */
export function Actions({ actions, primary = true, guarded }: ActionsProps) {
  const ready = useReady();
  if (actions.length === 0) return null;
  return (
    <div class="choices">
      {actions.map(({ label, detail, command }, index) => (
        <Button
          key={`${index} ${command}`}
          primary={primary && index === 0}
          disabled={guarded && !ready}
          title={detail || undefined}
          onClick={runOnClick(command)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}

type FoldProps = {
  class?: string;
  open?: boolean;
  summary: ComponentChildren;
  children: () => ComponentChildren;
};

/** Its content is drawn only while it is open. The user's choice holds until `open` changes. */
export function Fold({ open: wanted = false, summary, children, ...attributes }: FoldProps) {
  const [open, setOpen] = useState(wanted);
  useLayoutEffect(() => setOpen(wanted), [wanted]);
  return (
    <details {...attributes} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron-right" />
        {summary}
      </summary>
      {open && children()}
    </details>
  );
}

export function Note({ kind, text }: { kind: "notice" | "error"; text: string }) {
  return (
    <div class={`note ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <Icon name={kind === "error" ? "error" : "info"} />
      <span>{text}</span>
    </div>
  );
}
