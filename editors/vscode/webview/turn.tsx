import { useMemo } from "preact/hooks";
import type { Rewound } from "../src/protocol";
import { Button, Icon, IconButton, Note } from "./controls";
import { post } from "./host";
import { Markdown } from "./markdown";
import { RewindCard } from "./rewind";
import type { Call, Permission, Turn } from "./transcript";

type Props = { turn: Turn; canRewind: boolean; rewind?: Rewound; closeRewind: () => void };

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
      {turn.permissions.map((permission) => (
        <PermissionCard key={permission.id} permission={permission} />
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
        <span class={running ? "clip live" : "clip"}>{label}</span>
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
      <span class="clip">{label}</span>
    </li>
  );
}

function PermissionCard({ permission: { id, title, detail, choices } }: { permission: Permission }) {
  return (
    <section class="card permission" aria-label={title}>
      <h2>
        <Icon name="shield" />
        {title}
      </h2>
      {detail && <pre>{detail}</pre>}
      <div class="choices">
        {choices.map((choice) => (
          <Button
            key={choice.id}
            primary={choice.id === "allow"}
            onClick={() => post({ type: "answer", id, choice: choice.id })}
          >
            {choice.label}
          </Button>
        ))}
      </div>
    </section>
  );
}
