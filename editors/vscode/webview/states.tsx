import { t } from "./text";

const STATES = {
  pending: { icon: "circle-large", name: t("To do") },
  open: { icon: "circle-large", name: t("To do") },
  doing: { icon: "arrow-circle-right", name: t("In progress") },
  running: { icon: "loading", name: t("Working…") },
  asking: { icon: "bell-dot", name: t("Waiting for your answer") },
  blocked: { icon: "debug-pause", name: t("Waiting") },
  done: { icon: "pass", name: t("Done") },
  failed: { icon: "error", name: t("Failed") },
  cancelled: { icon: "circle-slash", name: t("Cancelled") },
  skipped: { icon: "debug-step-over", name: t("Skipped") },
  undone: { icon: "discard", name: t("Undone") },
};

/** How far a call, a task, a step or a chat is: an icon, which a screen reader says too. */
export function State({ is }: { is: keyof typeof STATES }) {
  const { icon, name } = STATES[is];
  return <i class={`codicon codicon-${icon} state`} role="img" aria-label={name} title={name} />;
}
