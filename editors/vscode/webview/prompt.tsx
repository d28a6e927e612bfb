import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Prompt } from "../src/chat/messages";
import type { Choice } from "../src/protocol";
import { Icon } from "./controls";
import { post, useHost } from "./host";
import { Literal } from "./literal";

/** A click or key that comes sooner than this was meant for something else. */
const GUARD_MS = 600;

const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** A request for permission. It never takes the focus by itself. */
export function PromptCard({ prompt: { id, title, detail, choices } }: { prompt: Prompt }) {
  const card = useRef<HTMLElement>(null);
  const [ready, setReady] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setReady(true), GUARD_MS);
    return () => clearTimeout(timer);
  }, []);
  useHost((message) => {
    if (message.type === "focusPrompt") card.current?.focus({ preventScroll: true });
  });
  useLayoutEffect(() => {
    const element = card.current;
    return () => {
      if (document.hasFocus() && element?.contains(document.activeElement)) focusMessageBox();
    };
  }, []);

  const answer = (choice?: Choice) => {
    if (ready && choice) post({ type: "answer", id, choice: choice.id });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const step = ARROWS[event.key];
    if (step) {
      event.preventDefault();
      const buttons = [...(card.current?.querySelectorAll("button") ?? [])];
      const at = buttons.indexOf(event.target as HTMLButtonElement);
      buttons.at((at < 0 ? Math.min(step, 0) : at + step) % buttons.length)?.focus();
    } else if (event.key === "Escape") focusMessageBox();
    else if (!event.repeat) answer(choices[Number(event.key) - 1]);
  };

  return (
    <section class="card permission" aria-label={title} tabIndex={-1} ref={card} onKeyDown={onKeyDown}>
      <h2 aria-live="polite">
        <Icon name="shield" />
        <span>
          <Literal text={title} />
        </span>
      </h2>
      {detail && (
        <pre>
          {detail.split(/(?<=\n)/).map((line, index) => (
            <div key={index}>
              <Literal text={line} />
            </div>
          ))}
        </pre>
      )}
      <div class="options">
        {choices.map((choice, index) => (
          <button
            key={choice.id}
            type="button"
            class={index === 0 ? "primary" : undefined}
            aria-disabled={!ready}
            aria-keyshortcuts={`${index + 1}`}
            onClick={() => answer(choice)}
          >
            <span class="number" aria-hidden="true">
              {index + 1}
            </span>
            <Label text={choice.prompt ? `${choice.label}…` : choice.label} />
          </button>
        ))}
      </div>
    </section>
  );
}

/** A label has its pattern between backticks. */
function Label({ text }: { text: string }) {
  return (
    <span>
      {text.split(/`([^`]+)`/).map((piece, index) => {
        const Tag = index % 2 ? "code" : "span";
        return (
          <Tag key={index}>
            <Literal text={piece} />
          </Tag>
        );
      })}
    </span>
  );
}

function focusMessageBox(): void {
  document.querySelector("textarea")?.focus();
}
