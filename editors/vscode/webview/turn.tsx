import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Thumbnail } from "../src/chat/messages";
import { splitLines } from "../src/lines";
import type { Rewound } from "../src/protocol";
import { Button, Icon, IconButton, Note } from "./controls";
import { post } from "./host";
import { Thumbnails } from "./images";
import { Literal } from "./literal";
import { Markdown } from "./markdown";
import { RewindCard } from "./rewind";
import { t } from "./text";
import { Todos } from "./todos";
import type { Call, Part, Turn } from "./transcript";

type Props = { turn: Turn; isLast: boolean; canRewind: boolean; rewind?: Rewound; closeRewind: () => void };

const OUTPUT_LINES = 8;
const STATUS_ICONS = { done: "check", failed: "error", cancelled: "circle-slash" };

export function TurnView({ turn, isLast, canRewind, rewind, closeRewind }: Props) {
  const reply = useMemo(() => <Reply turn={turn} />, [turn]);
  return (
    <article class="turn" aria-busy={turn.running}>
      {turn.kind === "compact" ? (
        <div class={turn.running ? "divider live" : "divider"}>
          <Icon name="fold" />
          {turn.running ? t("Compacting…") : t("Compaction")}
        </div>
      ) : (
        <Question text={turn.question} images={turn.images}>
          <IconButton
            icon="history"
            label={t("Rewind to before this message")}
            disabled={!canRewind}
            onClick={() => post({ type: "previewRewind", turnId: turn.id })}
          />
        </Question>
      )}
      {rewind && <RewindCard turnId={turn.id} preview={rewind} close={closeRewind} />}
      {reply}
      {turn.stopReason === "cancelled" && <Note kind="notice" text={t("Stopped.")} />}
      {turn.stopReason === "limit" && turn.parts.at(-1)?.kind !== "notice" && (
        <Note kind="notice" text={t("Stopped at a limit.")} />
      )}
      {turn.stopReason === "limit" && isLast && <Continue />}
    </article>
  );
}

type QuestionProps = { text: string; images?: Thumbnail[]; children?: ComponentChildren };

function Question({ text, images = [], children }: QuestionProps) {
  return (
    <div class="question">
      <div>
        <Thumbnails images={images} />
        <p>{text}</p>
      </div>
      {children}
    </div>
  );
}

function Continue() {
  // The second click of a double one would queue another turn.
  const onClick = (event: MouseEvent) => event.detail < 2 && post({ type: "command", text: "/continue" });
  return (
    <div class="choices">
      <Button primary onClick={onClick}>
        <Icon name="debug-continue" />
        {t("Continue")}
      </Button>
    </div>
  );
}

function Reply({ turn }: { turn: Turn }) {
  const silent =
    !turn.reasoning && turn.calls.length === 0 && turn.parts.every(({ kind }) => kind !== "text");
  return (
    <>
      {turn.running && turn.kind === "chat" && silent && <div class="working live">{t("Working…")}</div>}
      {turn.reasoning && (
        <details class="reasoning">
          <summary>
            <Icon name="chevron-right" />
            <span class={turn.streaming === "reasoning" ? "live" : ""}>{t("Reasoning")}</span>
          </summary>
          <p>{turn.reasoning}</p>
        </details>
      )}
      <ToolLine turn={turn} />
      {turn.parts.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
      <Todos items={turn.todos} />
      {[...turn.printed].map(([id, text]) => (
        <Output key={id} text={text} />
      ))}
    </>
  );
}

function PartView({ part: { kind, text, images } }: { part: Part }) {
  if (kind === "text") return <Markdown text={text} />;
  return kind === "steered" ? <Question text={text} images={images} /> : <Note kind={kind} text={text} />;
}

/** One line for all of a turn's calls: what is happening now, and at the end the summary. */
function ToolLine({ turn: { calls, summary, running } }: { turn: Turn }) {
  const current = calls.find((call) => !call.status) ?? calls.at(-1);
  if (!current) return null;
  const label = running ? current.label : (summary ?? current.label);
  return (
    <details class="tools">
      <summary title={label}>
        <Icon name="chevron-right" />
        <span class={running ? "clip live" : "clip"}>
          <Literal text={label} />
        </span>
      </summary>
      <ul>
        {calls.map((call, index) => (
          <CallRow key={index} call={call} />
        ))}
      </ul>
    </details>
  );
}

function CallRow({ call: { label, status, output } }: { call: Call }) {
  return (
    <li class={status} title={status === "failed" ? output : label}>
      <Icon name={status ? STATUS_ICONS[status] : "ellipsis"} />
      <span class="clip">
        <Literal text={label} />
      </span>
    </li>
  );
}

/** The last lines, without colour codes or the text that a carriage return wrote over. */
function Output({ text }: { text: string }) {
  return (
    <pre class="output" aria-live="off">
      {splitLines(text)
        .slice(-OUTPUT_LINES)
        .map((line, index) => (
          <div key={index} class="clip">
            <Literal text={line.split("\r").findLast(Boolean) ?? ""} />
          </div>
        ))}
    </pre>
  );
}
