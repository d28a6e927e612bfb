import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Prompt } from "../src/chat/messages";
import type { Rewound } from "../src/protocol";
import { Composer } from "./composer";
import { ChangedFiles } from "./files";
import { post, useHost } from "./host";
import { PromptCard } from "./prompt";
import { type Turn, withEvent } from "./transcript";
import { TurnView } from "./turn";

/** How near the end the reader must be for the chat to go on following the reply. */
const FOLLOW_PX = 24;

function Chat() {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [rewind, setRewind] = useState<{ turnId: string; preview: Rewound }>();
  const [prompt, setPrompt] = useState<Prompt>();
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);

  useHost((message) => {
    if (message.type === "rewindPreview") {
      following.current = false;
      setRewind(message);
    }
    if (message.type === "prompt") setPrompt(message.prompt);
    if (message.type === "sent") following.current = true;
    if (message.type !== "events") return;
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
    const card = main?.querySelector(".permission");
    // A request that is taller than the view is read from its start.
    following.current = (card?.clientHeight ?? 0) <= (main?.clientHeight ?? 0);
    card?.scrollIntoView();
  }, [prompt?.id]);

  const running = turns.at(-1)?.running ?? false;
  return (
    <>
      <main ref={scroller}>
        <div role="log">
          {turns.length === 0 && !prompt && <Welcome />}
          {turns.map((turn) => (
            <TurnView
              key={turn.id}
              turn={turn}
              canRewind={!running}
              rewind={rewind?.turnId === turn.id ? rewind.preview : undefined}
              closeRewind={() => setRewind(undefined)}
            />
          ))}
          {prompt && <PromptCard key={prompt.id} prompt={prompt} />}
        </div>
      </main>
      <ChangedFiles />
      <Composer running={running} />
    </>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <h1>What shall we change?</h1>
      <p>Keep typing while Emendo works. You can keep or undo each change on its own.</p>
    </div>
  );
}

render(<Chat />, document.body);
