import type { Waiting } from "../src/protocol";
import { IconButton } from "./controls";
import { post } from "./host";
import { t } from "./text";

/** Messages that wait for the running turn. */
export function Queue({ messages }: { messages: Waiting[] }) {
  if (messages.length === 0) return null;
  return (
    <ul class="queue" aria-label={t("Waiting messages")}>
      {messages.map(({ id, text, steer }) => (
        <li key={id}>
          <span class="muted">{steer ? t("Steering") : t("Queued")}</span>
          <span class="clip" title={text}>
            {text}
          </span>
          <IconButton icon="close" label={t("Take back")} onClick={() => post({ type: "withdraw", id })} />
        </li>
      ))}
    </ul>
  );
}
