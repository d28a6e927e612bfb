import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Mode } from "../src/protocol";
import { Icon, IconButton, Note } from "./controls";
import { loadDraft, post, saveDraft, useHost } from "./host";

const MODES: Record<Mode, { name: string; prompt: string }> = {
  agent: { name: "Agent", prompt: "Describe a change" },
  ask: { name: "Ask", prompt: "Ask about the code" },
  plan: { name: "Plan", prompt: "Describe what to plan" },
};

/** Safari ends a composition before the Enter that ends it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

export function Composer({ running }: { running: boolean }) {
  const input = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(loadDraft);
  const [sending, setSending] = useState(false);
  const [failure, setFailure] = useState<string>();
  const [context, setContext] = useState<string>();
  const [withContext, setWithContext] = useState(true);
  const editText = (edit: (text: string) => string) => setDraft((old) => ({ ...old, text: edit(old.text) }));

  useLayoutEffect(() => saveDraft(draft), [draft]);
  useHost((message) => {
    switch (message.type) {
      case "sent":
        // The text stays until the server has it. What was typed meanwhile stays after that too.
        editText((text) => (text.startsWith(message.text) ? text.slice(message.text.length) : text));
        return setSending(false);
      case "sendFailed":
        setFailure(message.message);
        return setSending(false);
      case "rewound":
        editText((text) => (text && text !== message.text ? `${message.text}\n\n${text}` : message.text));
        return input.current?.focus();
      case "context":
        return setContext(message.label);
      case "focus":
        setDraft((old) => ({ ...old, mode: message.mode ?? old.mode }));
        return input.current?.focus();
    }
  });

  const canSend = !running && !sending && draft.text.trim() !== "";
  const send = () => {
    if (!canSend) return;
    setSending(true);
    setFailure(undefined);
    post({ type: "send", ...draft, withContext });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE)
      return;
    event.preventDefault();
    send();
  };

  return (
    <>
      {failure && <Note kind="error" text={failure} />}
      <div class="composer">
        <textarea
          ref={input}
          aria-label="Message"
          placeholder={MODES[draft.mode].prompt}
          rows={2}
          value={draft.text}
          onInput={({ currentTarget: { value } }) => editText(() => value)}
          onKeyDown={onKeyDown}
        />
        <footer>
          <select
            aria-label="Mode"
            value={draft.mode}
            onChange={({ currentTarget: { value } }) => setDraft((old) => ({ ...old, mode: value as Mode }))}
          >
            {Object.entries(MODES).map(([mode, { name }]) => (
              <option key={mode} value={mode}>
                {name}
              </option>
            ))}
          </select>
          {context && (
            <button
              type="button"
              class="context"
              title={
                withContext ? "Sent with the message. Click to leave it out" : "Left out. Click to send it"
              }
              aria-pressed={withContext}
              onClick={() => setWithContext(!withContext)}
            >
              <Icon name={withContext ? "file" : "eye-closed"} />
              <span class="clip">{context}</span>
            </button>
          )}
          {running ? (
            <IconButton icon="stop-circle" label="Stop" onClick={() => post({ type: "stop" })} />
          ) : (
            <IconButton icon="send" label="Send" disabled={!canSend} onClick={send} />
          )}
        </footer>
      </div>
    </>
  );
}
