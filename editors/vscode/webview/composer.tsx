import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Mode } from "../src/protocol";
import { useCompletion } from "./completion";
import { Icon, IconButton, Note } from "./controls";
import { joined, movedTo, withoutSent } from "./drafts";
import { loadDraft, post, saveDraft, useHost } from "./host";
import { Thumbnails, useImages } from "./images";
import { ARROWS, consume, hasModifier, IS_MAC, isComposing } from "./keys";
import { t } from "./text";

const MODES: Record<Mode, { name: string; prompt: string }> = {
  agent: { name: t("Agent"), prompt: t("Describe a change") },
  ask: { name: t("Ask"), prompt: t("Ask about the code") },
  plan: { name: t("Plan"), prompt: t("Describe what to plan") },
};

const STEER_KEY = IS_MAC ? "⌘Enter" : "Ctrl+Enter";

/** `said` gives the chat's earlier messages, the latest last. */
type Props = { running: boolean; hasWaiting: boolean; recording: boolean; said: () => string[] };

export function Composer({ running, hasWaiting, recording, said }: Props) {
  const input = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(loadDraft);
  const [sending, setSending] = useState(false);
  const sentFrom = useRef<string>(undefined);
  const [failure, setFailure] = useState<string>();
  const [context, setContext] = useState<string>();
  const [withContext, setWithContext] = useState(true);
  const { images, reading, remove } = useImages(setFailure);
  const editText = (edit: (text: string) => string) => setDraft((old) => ({ ...old, text: edit(old.text) }));
  const setMode = (mode: Mode) => setDraft((old) => ({ ...old, mode }));

  useLayoutEffect(() => saveDraft(draft), [draft]);
  useLayoutEffect(() => post({ type: "options", mode: draft.mode, withContext }), [draft.mode, withContext]);
  useHost((message) => {
    switch (message.type) {
      case "tabs":
        return setDraft((old) => movedTo(old, message.tabs.find(({ current }) => current)?.id));
      case "sent":
        setDraft((old) => withoutSent(old, message.text, sentFrom.current));
        return setSending(false);
      case "sendFailed":
        setFailure(message.message);
        return setSending(false);
      case "draft":
        return editText((text) => joined(message.text, text));
      case "append":
        return editText((text) => `${text}${/\S$/.test(text) ? " " : ""}${message.text} `);
      case "context":
        return setContext(message.label);
      case "mode":
        return setMode(message.mode);
      case "focus":
        return input.current?.focus();
    }
  });

  const canSend = !sending && !reading && (draft.text.trim() !== "" || images.length > 0);
  const send = (steer = false) => {
    if (!canSend) return;
    completion.close();
    sentFrom.current = draft.chat;
    setSending(true);
    setFailure(undefined);
    post({ type: "send", text: draft.text, images, steer });
  };
  const completion = useCompletion(input, send);
  /** Arrows walk through earlier messages from an empty box, and from the end of one that is not changed yet. */
  const recall = (event: KeyboardEvent): boolean => {
    const step = ARROWS[event.key];
    if (!step || hasModifier(event)) return false;
    const texts = [...new Set(["", ...said().toReversed()])].reverse();
    const at = input.current?.selectionStart === draft.text.length ? texts.indexOf(draft.text) : -1;
    const text = at < 0 ? undefined : texts[at + step];
    if (text !== undefined) editText(() => text);
    return text !== undefined;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (!completion.onKey(event)) {
      if (event.key === "Enter" && !event.shiftKey) send(event.ctrlKey || event.metaKey);
      else if (event.key === "ArrowUp" && hasWaiting && !draft.text && !event.repeat)
        post({ type: "withdraw" });
      else if (!recall(event)) return;
    }
    consume(event);
  };

  const startMention = () => {
    input.current?.focus();
    const before = draft.text.slice(0, input.current?.selectionStart);
    document.execCommand("insertText", false, /\S$/.test(before) ? " @" : "@");
  };

  return (
    <>
      {failure && <Note kind="error" text={failure} />}
      <div class="composer">
        {completion.list}
        <Thumbnails images={images} remove={remove} />
        <textarea
          ref={input}
          aria-label={t("Message")}
          aria-autocomplete="list"
          aria-controls={completion.list ? "completions" : undefined}
          aria-activedescendant={completion.activeId}
          placeholder={running ? t("Enter queues, {0} steers", STEER_KEY) : MODES[draft.mode].prompt}
          rows={2}
          value={draft.text}
          onInput={({ currentTarget: { value } }) => {
            editText(() => value);
            if (!value) setFailure(undefined);
            completion.update();
          }}
          onKeyDown={onKeyDown}
          onBlur={completion.close}
        />
        <div class="controls">
          <span class="mode">
            <select
              aria-label={t("Mode")}
              value={draft.mode}
              onChange={({ currentTarget: { value } }) => {
                setMode(value as Mode);
                post({ type: "chooseMode", mode: value as Mode });
              }}
            >
              {Object.entries(MODES).map(([mode, { name }]) => (
                <option key={mode} value={mode}>
                  {name}
                </option>
              ))}
            </select>
            <Icon name="chevron-down" />
          </span>
          {context && (
            <button
              type="button"
              class="context"
              title={
                withContext
                  ? t("Sent with the message. Click to leave it out")
                  : t("Left out. Click to send it")
              }
              aria-pressed={withContext}
              onClick={() => setWithContext(!withContext)}
            >
              <Icon name={withContext ? "file" : "eye-closed"} />
              <span class="clip">{context}</span>
            </button>
          )}
          <div class="actions">
            <IconButton icon="mention" label={t("Add context")} onClick={startMention} />
            <IconButton icon="attach" label={t("Attach images")} onClick={() => post({ type: "attach" })} />
            <IconButton
              icon={recording ? "mic-filled" : "mic"}
              label={recording ? t("Finish dictating") : t("Dictate")}
              onClick={() => post({ type: "dictate" })}
            />
            {running && canSend && (
              <IconButton icon="git-merge" label={t("Steer the running turn")} onClick={() => send(true)} />
            )}
            {(!running || canSend) && (
              <IconButton
                icon="send"
                label={running ? t("Send after this turn") : t("Send")}
                disabled={!canSend}
                onClick={() => send()}
              />
            )}
            {running && (
              <IconButton icon="stop-circle" label={t("Stop")} onClick={() => post({ type: "stop" })} />
            )}
          </div>
        </div>
      </div>
    </>
  );
}
