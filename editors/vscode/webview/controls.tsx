import type { ComponentChildren } from "preact";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

type IconButtonProps = { icon: string; label: string; disabled?: boolean; onClick: () => void };

export function IconButton({ icon, label, disabled, onClick }: IconButtonProps) {
  return (
    <button type="button" class="icon" title={label} aria-label={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function CornerButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <button type="button" class="icon corner" title={label} aria-label={label} onClick={onClick}>
      <Icon name="close" />
    </button>
  );
}

type ButtonProps = { primary?: boolean; onClick: (event: MouseEvent) => void; children: ComponentChildren };

export function Button({ primary, onClick, children }: ButtonProps) {
  return (
    <button type="button" class={primary ? "primary" : "secondary"} onClick={onClick}>
      {children}
    </button>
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
