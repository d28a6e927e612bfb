import { useMemo } from "preact/hooks";
import { splitLines } from "../src/lines";
import type { Rewound } from "../src/protocol";
import { Icon, IconButton, Note } from "./controls";
import { post } from "./host";
import { Literal } from "./literal";
import { Markdown } from "./markdown";
import { RewindCard } from "./rewind";
import type { Call, Turn } from "./transcript";

type Props = { turn: Turn; canRewind: boolean; rewind?: Rewound; closeRewind: () => void };

const OUTPUT_LINES = 8;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these codes start with one
const ESCAPE_CODES = /\x1b\[[0-?]*[ -/]*[@-~]/g;
const STATUS_ICONS = { done: "check", failed: "error", cancelled: "circle-slash" };

export function TurnView({ turn, canRewind, rewind, closeRewind }: Props) {
  const reply = useMemo(() => <Reply turn={turn} />, [turn]);
  return (
    <article class="turn" aria-busy={turn.running}>
      <div class="question">
        <p>{turn.question}</p>
        <IconButton
          icon="history"
          label="Rewind to before this message"
          disabled={!canRewind}
          onClick={() => post({ type: "previewRewind", turnId: turn.id })}
        />
      </div>
      {rewind && <RewindCard turnId={turn.id} preview={rewind} close={closeRewind} />}
      {reply}
    </article>
  );
}

function Reply({ turn }: { turn: Turn }) {
  const waiting = turn.running && !turn.reasoning && turn.calls.length === 0 && turn.parts.length === 0;
  return (
    <>
      {waiting && <div class="waiting live">Working…</div>}
      {turn.reasoning && (
        <details class="reasoning">
          <summary>
            <Icon name="chevron-right" />
            <span class={turn.streaming === "reasoning" ? "live" : ""}>Reasoning</span>
          </summary>
          <p>{turn.reasoning}</p>
        </details>
      )}
      <ToolLine turn={turn} />
      {turn.parts.map(({ kind, text }, index) =>
        kind === "text" ? <Markdown key={index} text={text} /> : <Note key={index} kind={kind} text={text} />,
      )}
      {[...turn.printed].map(([id, text]) => (
        <Output key={id} text={text} />
      ))}
    </>
  );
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
      {splitLines(text.replace(ESCAPE_CODES, ""))
        .slice(-OUTPUT_LINES)
        .map((line, index) => (
          <div key={index} class="clip">
            <Literal text={line.split("\r").findLast(Boolean) ?? ""} />
          </div>
        ))}
    </pre>
  );
}
