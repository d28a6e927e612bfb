import { useMemo, useState } from "preact/hooks";
import { Actions, CopyButton, Fold, Icon, IconButton, Note } from "./controls";
import { useDrawn } from "./drawn";
import { post } from "./host";
import { focusMessageBox } from "./keys";
import { Markdown } from "./markdown/markdown";
import { PluginCard } from "./plugins";
import { Question, QuestionEditor } from "./question";
import { type Proposal, RewindCard } from "./rewind";
import { useSkippable } from "./seen";
import { t } from "./text";
import { Todos } from "./todos";
import { Output, ToolLine } from "./tools";
import { type Part, replyOf, type Turn } from "./transcript";

/** `idle` says that no turn of the chat is running, and `isOld` that many have followed this one. */
type Props = {
  turn: Turn;
  isLast: boolean;
  isOld: boolean;
  idle: boolean;
  rewind?: Proposal;
  closeRewind: () => void;
};

const CONTINUE = [{ label: t("Continue"), detail: "", command: "/continue" }];

export function TurnView({ turn, isLast, isOld, idle, rewind, closeRewind }: Props) {
  const [editing, setEditing] = useState(false);
  const skippable = useSkippable(isOld);
  const reply = useMemo(() => <Reply turn={turn} />, [turn]);
  return useDrawn(() => {
    const { id: turnId, question, running, stopReason } = turn;
    const goBack = (resend?: string) => post({ type: "previewRewind", turnId, resend });
    const stopEditing = () => {
      setEditing(false);
      closeRewind();
      focusMessageBox();
    };
    const card = rewind && <RewindCard proposal={rewind} close={closeRewind} />;
    const retrying = rewind?.resend !== undefined && !editing;
    return (
      <article class={isLast ? "turn last" : skippable ? "turn old" : "turn"} aria-busy={running}>
        {turn.kind === "compact" ? (
          <div class={running ? "divider live" : "divider"}>
            <Icon name="fold" />
            {running ? t("Compacting…") : t("Compaction")}
          </div>
        ) : turn.kind !== "chat" ? (
          <Question said={question} />
        ) : editing ? (
          <QuestionEditor text={question.text} canSend={idle} send={goBack} close={stopEditing} />
        ) : (
          <Question said={question}>
            <IconButton
              icon="edit"
              label={t("Edit the message")}
              disabled={!idle}
              onClick={() => setEditing(true)}
            />
            <IconButton
              icon="discard"
              label={t("Rewind to before this message")}
              disabled={!idle}
              onClick={() => goBack()}
            />
          </Question>
        )}
        {!retrying && card}
        {reply}
        {stopReason === "limit" && isLast && <Actions actions={CONTINUE} />}
        {turn.kind === "chat" && !running && (
          <div class="toolbar">
            <CopyButton label={t("Copy the reply")} text={replyOf(turn)} />
            <IconButton
              icon="refresh"
              label={t("Try again")}
              disabled={!idle}
              onClick={() => goBack(question.text)}
            />
            <IconButton
              icon="repo-forked"
              label={t("Fork the chat from here")}
              onClick={() => post({ type: "command", text: `/fork ${turnId}` })}
            />
          </div>
        )}
        {retrying && card}
      </article>
    );
  }, [turn, isLast, skippable, idle, rewind, editing]);
}

function Reply({ turn }: { turn: Turn }) {
  const { reasoning, parts, streaming, stopReason } = turn;
  const silent = !reasoning && turn.calls.length === 0 && parts.every(({ kind }) => kind !== "text");
  return (
    <>
      {turn.running && turn.kind !== "compact" && silent && <div class="working live">{t("Working…")}</div>}
      {reasoning && (
        <Fold
          class="reasoning"
          summary={<span class={streaming === "reasoning" ? "live" : ""}>{t("Reasoning")}</span>}
        >
          {() => <Markdown text={reasoning} streaming={streaming === "reasoning"} />}
        </Fold>
      )}
      <ToolLine turn={turn} />
      {parts.map((part, index) => (
        <PartView key={index} part={part} streaming={streaming === "text" && index === parts.length - 1} />
      ))}
      <Todos items={turn.todos} />
      {[...turn.printed].map(([id, text]) => (
        <Output key={id} text={text} />
      ))}
      {stopReason === "cancelled" && <Note kind="notice" text={t("Stopped.")} />}
      {stopReason === "limit" && parts.at(-1)?.kind !== "notice" && (
        <Note kind="notice" text={t("Stopped at a limit.")} />
      )}
    </>
  );
}

function PartView({ part, streaming }: { part: Part; streaming: boolean }) {
  switch (part.kind) {
    case "text":
      return <Markdown text={part.text} streaming={streaming} />;
    case "steered":
      return <Question said={part} />;
    case "card":
      return <PluginCard card={part} />;
    case "opinion":
      return (
        <section class="card aside opinion">
          <h2>
            <Icon name="comment-discussion" />
            {t("Second opinion")}
            <span class="clip muted">{part.model}</span>
          </h2>
          <Markdown text={part.text} />
        </section>
      );
    default:
      return <Note kind={part.kind} text={part.text} />;
  }
}
