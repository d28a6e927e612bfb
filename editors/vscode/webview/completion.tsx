import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { COMMAND_START } from "../src/chat/messages";
import type { Completion, Completions } from "../src/protocol";
import { post, useHost } from "./host";
import { ARROWS, hasModifier } from "./keys";
import { t } from "./text";

/** `text` is the input up to the cursor. With `chosen` at -1, Enter still sends. */
type Offer = Completions & { text: string; chosen: number };
type Choice = (offer: Offer) => void;

/** The server's completions for `/` and `@` at the cursor. */
export function useCompletion(input: RefObject<HTMLTextAreaElement | null>, send: () => void) {
  const [offer, setOffer] = useState<Offer>();
  /** The text whose completions are wanted. An answer for any other is stale. */
  const wanted = useRef<string>(undefined);
  /** A choice made while the list was behind the typing. It acts on the next list. */
  const held = useRef<Choice>(undefined);
  const beforeCursor = () => input.current?.value.slice(0, input.current.selectionEnd) ?? "";

  const close = () => {
    wanted.current = held.current = undefined;
    setOffer(undefined);
  };
  const update = () => {
    const text = beforeCursor();
    if (!COMMAND_START.test(text) && !/[@＠]/.test(text.slice(text.lastIndexOf("\n") + 1))) return close();
    wanted.current = text;
    held.current = undefined;
    post({ type: "complete", text });
  };
  const insert = ({ text, replaces }: Offer, item: Completion) => {
    if (text !== beforeCursor()) return;
    close();
    input.current?.setSelectionRange(text.length - replaces.length, text.length);
    const isFolder = /\/"?$/.test(item.insert);
    // Nothing else leaves a step for Ctrl+Z.
    document.execCommand("insertText", false, isFolder ? item.insert : `${item.insert} `);
  };
  const confirm = (offer: Offer, key: string) => {
    const item = offer.items[key === "Tab" ? Math.max(offer.chosen, 0) : offer.chosen];
    if (item && (key === "Tab" || item.insert !== offer.replaces)) return insert(offer, item);
    close();
    if (key === "Enter") send();
  };
  const pick = (offer: Offer, item: Completion) => {
    if (offer.items.some((other) => other.insert === item.insert)) insert(offer, item);
  };
  const choose = (shown: Offer, choice: Choice) => {
    if (shown.text === wanted.current) choice(shown);
    else held.current = choice;
  };

  useHost((message) => {
    if (message.type === "completions" && message.text === wanted.current)
      setOffer({ ...message, chosen: message.replaces ? 0 : -1 });
  });
  useLayoutEffect(() => {
    if (offer && offer.text === wanted.current) held.current?.(offer);
    document.getElementById(optionId(offer?.chosen))?.scrollIntoView({ block: "nearest" });
  }, [offer]);
  useLayoutEffect(() => {
    document.addEventListener("selectionchange", () => wanted.current !== beforeCursor() && close());
  }, []);

  const open = offer?.items.length ? offer : undefined;
  /** Returns whether the key was for the list. */
  const onKey = (event: KeyboardEvent): boolean => {
    if (!open || hasModifier(event)) return false;
    const { key } = event;
    const step = ARROWS[key];
    const count = open.items.length;
    if (step)
      setOffer({ ...open, chosen: (Math.max(open.chosen, step < 0 ? 0 : -1) + step + count) % count });
    else if (key === "Escape") close();
    else if (key !== "Tab" && key !== "Enter") return false;
    else choose(open, (current) => confirm(current, key));
    return true;
  };

  const list = open && (
    <div class="completions" id="completions" role="listbox" aria-label={t("Completions")} tabIndex={-1}>
      {open.items.map((item, index) => (
        <div
          key={index}
          id={optionId(index)}
          role="option"
          tabIndex={-1}
          aria-selected={index === open.chosen}
          title={item.detail || item.label}
          onMouseDown={(event) => {
            // The message box keeps the focus.
            event.preventDefault();
            choose(open, (current) => pick(current, item));
          }}
        >
          <span class={item.detail ? "clip" : "clip path"}>
            <bdi>{item.label}</bdi>
          </span>
          <span class="clip detail">{item.detail}</span>
        </div>
      ))}
    </div>
  );
  return { list, activeId: open && optionId(open.chosen), update, close, onKey };
}

function optionId(index?: number): string {
  return `completion-${index}`;
}
