// A turn's calls: one live line while it runs, and then a line for each group.

import { useEffect, useState } from "preact/hooks";
import { lastWritten, splitLines } from "../src/lines";
import type { ToolGroup } from "../src/protocol";
import { Fold } from "./controls";
import { Diff } from "./diff";
import { Literal } from "./literal";
import { State } from "./states";
import { t } from "./text";
import type { Call, Turn } from "./transcript";

const OUTPUT_LINES = 8;
const LINGER_MS = 1500;
/** The end of a label, from the last separator of a path. */
const PATH_END = /[/\\][^/\\]{1,24}$|(?<=[/\\][^/\\]*)[^/\\]{20}$/;

export function ToolLine({ turn }: { turn: Turn }) {
  const { calls, running } = turn;
  if (calls.length === 0) return null;
  return (
    <Fold class="tools" summary={running ? <Now turn={turn} /> : <Groups turn={turn} />}>
      {() => (
        <ul>
          {calls.map((call, index) => (
            <CallRow key={index} call={call} />
          ))}
        </ul>
      )}
    </Fold>
  );
}

/** A quick call's label stays for a moment after its end, so that it can be read. */
function Now({ turn: { calls, streaming } }: { turn: Turn }) {
  const [first, ...others] = calls.filter(({ status }) => !status);
  const ended = first ? undefined : calls.at(-1);
  const [outlived, setOutlived] = useState<Call>();
  useEffect(() => {
    const timer = setTimeout(() => setOutlived(ended), LINGER_MS);
    return () => clearTimeout(timer);
  }, [ended]);
  const lingering = ended === outlived ? undefined : ended;
  const talk = streaming && (streaming === "text" ? t("Replying…") : t("Thinking…"));
  return (
    <span class="now live">
      <CutInMiddle text={first?.label ?? talk ?? lingering?.label ?? t("Working…")} />
      {others.length > 0 && <span class="more">{t("and {0} more", others.length)}</span>}
    </span>
  );
}

/** A turn that was cut off has no summary. */
function Groups({ turn: { groups, calls } }: { turn: Turn }) {
  return (
    <span class="groups">
      {groups.length === 0 && t("Calls: {0}", calls.length)}
      {groups.map((group, index) => (
        <Group key={index} {...group} />
      ))}
    </span>
  );
}

function Group({ group, count, failed, cancelled, targets, more }: ToolGroup) {
  return (
    <span class="group">
      <span class="name">{`${group} ${count}`}</span>
      <span class="clip" title={targets.join("\n")}>
        <Literal text={targets.map(shortTarget).join(", ")} />
      </span>
      {more && <span class="more">{t("{0} more", more)}</span>}
      {failed > 0 && <span class="more failures">{t("{0} failed", failed)}</span>}
      {cancelled && <span class="more stopped">{t("{0} cancelled", cancelled)}</span>}
    </span>
  );
}

/** A file goes by its name. A command, a pattern or an address stays whole. */
function shortTarget(target: string): string {
  return /^[^\s:*|]+[/\\]([^\s/\\]+\.\w+)$/.exec(target)?.[1] ?? target.replace(/\s+/g, " ");
}

function CallRow({ call: { label, status, output, diff } }: { call: Call }) {
  const summary = (
    <>
      <State is={status ?? "running"} />
      <CutInMiddle text={label} />
    </>
  );
  return (
    <li class={status}>
      <Fold class="call" summary={summary}>
        {() =>
          diff ? (
            <Diff text={diff} />
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
            <pre tabIndex={0}>
              <Literal
                text={splitLines(output || t("No output"))
                  .map(lastWritten)
                  .join("\n")}
              />
            </pre>
          )
        }
      </Fold>
    </li>
  );
}

function CutInMiddle({ text }: { text: string }) {
  const line = text.slice(0, 500).replaceAll("\n", " ");
  const cut = PATH_END.exec(line)?.index ?? line.length;
  return (
    <span class="middle" title={text}>
      <span class="clip">
        <Literal text={line.slice(0, cut)} />
      </span>
      {cut < line.length && (
        <span class="clip">
          <Literal text={line.slice(cut)} />
        </span>
      )}
    </span>
  );
}

/** The last lines that a running command has printed. */
export function Output({ text }: { text: string }) {
  return (
    <pre class="output">
      {splitLines(text)
        .slice(-OUTPUT_LINES)
        .map((line, index) => (
          <div key={index} class="clip">
            <Literal text={lastWritten(line)} />
          </div>
        ))}
    </pre>
  );
}
