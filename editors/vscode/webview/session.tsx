// What surrounds the transcript: the title and the other chats above, the model and the usage below.

import type { ComponentChildren } from "preact";
import type { OtherChat, Status } from "../src/chat/messages";
import { Icon } from "./controls";
import { post } from "./host";
import { t } from "./text";

const STATES: Record<OtherChat["state"], { icon: string; name: string }> = {
  running: { icon: "loading", name: t("Working…") },
  asking: { icon: "bell-dot", name: t("Needs permission") },
  done: { icon: "check", name: t("Finished") },
  failed: { icon: "error", name: t("Failed") },
};

/** From this share of the window on, the meter warns. */
const NEARLY_FULL = 0.8;

export function Header({ title, others }: { title: string; others: OtherChat[] }) {
  if (!title && others.length === 0) return null;
  return (
    <header class="session">
      {title && (
        <Command command="/rename" class="title" title={t("Rename this chat")}>
          <span class="clip">{title}</span>
          <Icon name="edit" />
        </Command>
      )}
      <nav aria-label={t("Other chats")} aria-live="polite">
        {others.map(({ id, title, state }) => (
          <button
            key={id}
            type="button"
            class={state}
            title={title}
            onClick={() => post({ type: "openChat", id })}
          >
            <Icon name={STATES[state].icon} />
            <span class="clip">{title}</span>
            <span class="state">{STATES[state].name}</span>
          </button>
        ))}
      </nav>
    </header>
  );
}

export function StatusLine({ status: { model, usage, share } }: { status: Status }) {
  return (
    <footer class="status">
      <div>
        <Command command="/model" class="model" title={t("Change the model")}>
          <span class="clip">{model || t("Model")}</span>
          <Icon name="chevron-down" />
        </Command>
        <Command command="/think" class="think" title={t("Change how much the model thinks")}>
          <Icon name="lightbulb" />
        </Command>
      </div>
      {usage && (
        <Command command="/usage" class="usage" title={t("Show the usage of each request")}>
          {share !== undefined && <Ring share={share} />}
          <span class="clip">{usage}</span>
        </Command>
      )}
    </footer>
  );
}

function Ring({ share }: { share: number }) {
  return (
    <svg class={share >= NEARLY_FULL ? "ring full" : "ring"} viewBox="0 0 12 12" aria-hidden="true">
      <circle cx="6" cy="6" r="4.5" />
      <circle cx="6" cy="6" r="4.5" pathLength="1" stroke-dasharray={`${share} 1`} />
    </svg>
  );
}

type CommandProps = { command: string; class: string; title: string; children: ComponentChildren };

function Command({ command, ...attributes }: CommandProps) {
  return <button type="button" {...attributes} onClick={() => post({ type: "command", text: command })} />;
}
