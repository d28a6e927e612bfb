import { useLayoutEffect, useRef } from "preact/hooks";
import type { Prompt } from "../src/chat/messages";
import type { Choice } from "../src/protocol";
import { Icon, useReady } from "./controls";
import { post, useHost } from "./host";
import { ARROWS, focusMessageBox } from "./keys";
import { Literal, Script } from "./literal";
import { Markdown } from "./markdown/markdown";
import { t } from "./text";

/** A request for permission, or a question from the model. It never takes the focus by itself. */
export function PromptCard({ prompt: { type, id, title, detail, choices } }: { prompt: Prompt }) {
  const card = useRef<HTMLElement>(null);
  const ready = useReady();
  const isQuestion = type === "question";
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
      const buttons = [...(card.current?.querySelectorAll<HTMLElement>(".options button") ?? [])];
      const at = buttons.indexOf(event.target as HTMLButtonElement);
      buttons.at((at < 0 ? Math.min(step, 0) : at + step) % buttons.length)?.focus();
    } else if (event.key === "Escape") focusMessageBox();
    else if (!event.repeat) answer(choices[Number(event.key) - 1]);
  };

  return (
    <section
      class={isQuestion ? "card permission query" : "card permission"}
      aria-label={title}
      tabIndex={-1}
      ref={card}
      onKeyDown={onKeyDown}
    >
      <h2 aria-live="polite">
        <Icon name={isQuestion ? "question" : "shield"} />
        <span>
          <Literal text={title} />
        </span>
      </h2>
      {detail && (isQuestion ? <Markdown text={detail} /> : <Script text={detail} />)}
      <div class="options">
        {choices.map((choice, index) => (
          <button
            key={choice.id}
            type="button"
            class={(isQuestion ? choice.recommended : index === 0) ? "primary" : undefined}
            aria-disabled={!ready}
            aria-keyshortcuts={`${index + 1}`}
            onClick={() => answer(choice)}
          >
            <span class="number" aria-hidden="true">
              {index + 1}
            </span>
            <Label text={choice.prompt ? `${choice.label}…` : choice.label} />
            {choice.recommended && <span class="badge">{t("Recommended")}</span>}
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
