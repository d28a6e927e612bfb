import { Fragment, render } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { NO_STATUS } from "../src/chat/messages";
import { Composer } from "./composer";
import { IconButton } from "./controls";
import { ChangedFiles } from "./files";
import { Find } from "./find";
import { post, useHost, useLatest } from "./host";
import { consume, IS_MAC } from "./keys";
import { Markdown } from "./markdown/markdown";
import { hasEnded, PlanCard } from "./plan/plan";
import { PluginButtons } from "./plugins";
import { PromptCard } from "./prompt";
import { Queue } from "./queue";
import type { Proposal } from "./rewind";
import { useEarlierTurns, useFollowing } from "./scrolling";
import { Indexing, StatusLine } from "./status";
import { Tabs } from "./tabs";
import { Tasks } from "./tasks";
import { t } from "./text";
import { replyOf, type Turn, withEvent } from "./transcript";
import { TurnView } from "./turn";
import { VoiceLine } from "./voice";
import { Welcome } from "./welcome";

const FIRST_TURNS = 4;
const RECENT_TURNS = 8;
const CARD_MARGIN_PX = 8;
const ANNOUNCED_CHARACTERS = 2000;

function Chat() {
  /** The first `hidden` turns are not drawn yet. */
  const [{ turns, hidden }, setLog] = useState<{ turns: Turn[]; hidden: number }>({ turns: [], hidden: 0 });
  const [rewind, setRewind] = useState<Proposal>();
  const [shown, setShown] = useState<string>();
  /** How often the find box has been called for since it was closed. */
  const [finding, setFinding] = useState(0);
  const status = useLatest("status")?.status ?? NO_STATUS;
  const prompt = useLatest("prompt")?.prompt;
  const connected = useLatest("connected")?.connected ?? true;
  const voice = useLatest("voice");
  const recording = voice?.recording ?? false;
  const { scroller, following, atEnd, toEnd } = useFollowing();
  useEarlierTurns(scroller.current, hidden, finding > 0, (fewer) =>
    setLog((old) => (old.hidden === hidden ? { ...old, hidden: fewer } : old)),
  );

  useHost((message) => {
    if (message.type === "rewindPreview") {
      following.current = false;
      setRewind(message);
    }
    if (message.type === "fontSize") document.documentElement.style.fontSize = `${message.size}px`;
    if (message.type === "find") setFinding((calls) => calls + 1);
    if (message.type === "show") setShown(message.text);
    if (message.type === "sent" || message.type === "show") toEnd();
    if (message.type !== "events") return;
    const { events, replace } = message;
    if (replace) following.current = true;
    if (replace || events.some(({ type }) => type === "turn_started")) {
      setShown(undefined);
      setRewind(undefined);
    }
    setLog((old) => {
      const turns = events.reduce(withEvent, replace ? [] : old.turns);
      return { turns, hidden: replace ? Math.max(0, turns.length - FIRST_TURNS) : old.hidden };
    });
  });

  useLayoutEffect(() => {
    document.addEventListener("keydown", (event) => {
      if (event.key !== "f" || !(IS_MAC ? event.metaKey : event.ctrlKey) || event.altKey) return;
      consume(event);
      setFinding((calls) => calls + 1);
    });
    post({ type: "ready" });
  }, []);

  // The advice on ending a recording goes with it. The answer to that ending may have come first, and stays.
  useLayoutEffect(() => {
    if (!recording) setShown((text) => (text?.includes("/dictate") ? undefined : text));
  }, [recording]);

  const { plan, planTurnId } = status;
  const last = turns.at(-1);
  const running = last?.running ?? false;
  const proposal = plan?.status === "proposed" && !running && planTurnId === last?.id && plan.revision;
  useLayoutEffect(() => {
    const main = scroller.current;
    const card = [".permission", ".shown", ".plan.proposed"]
      .map((kind) => main?.querySelector(kind))
      .find(Boolean);
    if (!main || !card) return toEnd();
    // A card that is taller than the view is read from its start.
    following.current = card.clientHeight <= main.clientHeight;
    // Not scrollIntoView, which would also scroll VS Code's frame around the chat.
    main.scrollTop += card.getBoundingClientRect().top - main.getBoundingClientRect().top - CARD_MARGIN_PX;
  }, [prompt?.id, shown, proposal]);

  const planIsLast = plan !== null && (!hasEnded(plan) || planTurnId === last?.id);
  const planCard = useMemo(() => plan && <PlanCard plan={plan} isLatest={planIsLast} />, [plan, planIsLast]);
  return (
    <>
      <Tabs />
      {finding > 0 && <Find calls={finding} close={() => setFinding(0)} />}
      <main ref={scroller}>
        <div>
          {turns.length === 0 && !prompt && !shown && <Welcome connected={connected} />}
          {turns.slice(hidden).map((turn, index, drawn) => (
            <Fragment key={turn.id}>
              <TurnView
                turn={turn}
                isLast={turn === last}
                isOld={index < drawn.length - RECENT_TURNS}
                idle={!running}
                rewind={rewind?.turnId === turn.id ? rewind : undefined}
                closeRewind={() => setRewind(undefined)}
              />
              {!planIsLast && turn.id === planTurnId && planCard}
            </Fragment>
          ))}
          {planIsLast && planCard}
          {shown && (
            <section class="shown" role="status">
              <IconButton corner icon="close" label={t("Close")} onClick={() => setShown(undefined)} />
              <Markdown text={shown} />
            </section>
          )}
          {prompt && <PromptCard key={prompt.id} prompt={prompt} />}
        </div>
      </main>
      <footer class="dock">
        {!atEnd && (
          <div class="to-end">
            <IconButton icon="arrow-down" label={t("Go to the end")} onClick={toEnd} />
          </div>
        )}
        <Announcer turn={last} />
        <Indexing />
        <Tasks tasks={status.tasks} />
        <ChangedFiles />
        <Queue messages={status.waiting} />
        <PluginButtons />
        {voice?.text && <VoiceLine sign={voice} />}
        <Composer
          running={running}
          hasWaiting={status.waiting.length > 0}
          recording={recording}
          said={() => turns.flatMap(({ kind, question }) => (kind === "chat" ? [question.text] : []))}
        />
        <StatusLine status={status} />
      </footer>
    </>
  );
}

/** A screen reader hears a reply once, when it is complete, and not each word as it arrives. */
function Announcer({ turn }: { turn?: Turn }) {
  const [isNews, setIsNews] = useState(false);
  useHost((message) => message.type === "events" && setIsNews(!message.replace));
  const said = isNews && turn && (turn.running ? t("Working…") : replyOf(turn) || t("Finished"));
  return (
    <div class="announcer" aria-live="polite">
      {said ? said.slice(0, ANNOUNCED_CHARACTERS) : ""}
    </div>
  );
}

render(<Chat />, document.body);
