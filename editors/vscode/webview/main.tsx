import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { OtherChat, Prompt, Status } from "../src/chat/messages";
import type { Rewound } from "../src/protocol";
import { Composer } from "./composer";
import { CornerButton } from "./controls";
import { ChangedFiles } from "./files";
import { post, useHost } from "./host";
import { Markdown } from "./markdown";
import { PromptCard } from "./prompt";
import { Queue } from "./queue";
import { Header, StatusLine } from "./session";
import { t } from "./text";
import { type Turn, withEvent } from "./transcript";
import { TurnView } from "./turn";

/** How near the end the reader must be for the chat to go on following the reply. */
const FOLLOW_PX = 24;

function Chat() {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [rewind, setRewind] = useState<{ turnId: string; preview: Rewound }>();
  const [prompt, setPrompt] = useState<Prompt>();
  const [shown, setShown] = useState<string>();
  const [{ status, others }, setStatus] = useState<{ status: Status; others: OtherChat[] }>({
    status: { title: "", model: "", usage: "", waiting: [] },
    others: [],
  });
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);

  useHost((message) => {
    if (message.type === "rewindPreview") {
      following.current = false;
      setRewind(message);
    }
    if (message.type === "prompt") setPrompt(message.prompt);
    if (message.type === "status") setStatus(message);
    if (message.type === "show") setShown(message.text);
    if (message.type === "sent" || message.type === "show") following.current = true;
    if (message.type !== "events") return;
    if (message.replace) following.current = true;
    if (message.replace || message.events.some(({ type }) => type === "turn_started")) setShown(undefined);
    setRewind(undefined);
    setTurns((old) => message.events.reduce(withEvent, message.replace ? [] : old));
  });

  useLayoutEffect(() => {
    const main = scroller.current;
    if (!main?.firstElementChild) return;
    const follow = new ResizeObserver(() => {
      if (following.current) main.scrollTop = main.scrollHeight;
    });
    follow.observe(main);
    follow.observe(main.firstElementChild);
    let lastTop = 0;
    main.addEventListener("scroll", () => {
      // Only scrolling up stops the following: the end also recedes when the reply grows.
      if (main.scrollHeight - main.scrollTop - main.clientHeight < FOLLOW_PX) following.current = true;
      else if (main.scrollTop < lastTop) following.current = false;
      lastTop = main.scrollTop;
    });
    post({ type: "ready" });
  }, []);

  useLayoutEffect(() => {
    const main = scroller.current;
    const card = main?.querySelector(".permission") ?? main?.querySelector(".shown");
    // A card that is taller than the view is read from its start.
    following.current = (card?.clientHeight ?? 0) <= (main?.clientHeight ?? 0);
    card?.scrollIntoView();
  }, [prompt?.id, shown]);

  const running = turns.at(-1)?.running ?? false;
  return (
    <>
      <Header title={status.title} others={others} />
      <main ref={scroller}>
        <div role="log">
          {turns.length === 0 && !prompt && !shown && <Welcome />}
          {turns.map((turn) => (
            <TurnView
              key={turn.id}
              turn={turn}
              isLast={turn === turns.at(-1)}
              canRewind={!running}
              rewind={rewind?.turnId === turn.id ? rewind.preview : undefined}
              closeRewind={() => setRewind(undefined)}
            />
          ))}
          {shown && (
            <section class="shown">
              <CornerButton label={t("Close")} onClick={() => setShown(undefined)} />
              <Markdown text={shown} />
            </section>
          )}
          {prompt && <PromptCard key={prompt.id} prompt={prompt} />}
        </div>
      </main>
      <ChangedFiles />
      <Queue messages={status.waiting} />
      <Composer running={running} hasWaiting={status.waiting.length > 0} />
      <StatusLine status={status} />
    </>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <h1>{t("What shall we change?")}</h1>
      <p>{t("Keep typing while Emendo works. You can keep or undo each change on its own.")}</p>
      <p class="hints">
        <span>
          <kbd>/</kbd> {t("commands")}
        </span>
        <span>
          <kbd>@</kbd> {t("files")}
        </span>
      </p>
    </div>
  );
}

render(<Chat />, document.body);
