// A turn's calls: one live line while it runs, and then a line for each group.

import { useEffect, useState } from "preact/hooks";
import { lastWritten, splitLines } from "../src/lines";
import { Fold } from "./controls";
import { Diff } from "./diff";
import { Literal } from "./literal";
import { State } from "./states";
import { t } from "./text";
import type { Call, Turn } from "./transcript";

const TARGETS_SHOWN = 3;
const OUTPUT_LINES = 8;
const LINGER_MS = 1500;
/** The end of a label, from the last separator of a path. */
const PATH_END = /[/\\][^/\\]{1,24}$|(?<=[/\\][^/\\]*)[^/\\]{20}$/;

export function ToolLine({ turn }: { turn: Turn }) {
  const { calls, running } = turn;
  if (calls.length === 0) return null;
  return (
    <Fold class="tools" summary={running ? <Now turn={turn} /> : <Groups calls={calls} />}>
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

function Groups({ calls }: { calls: Call[] }) {
  const names = [...new Set(calls.map(({ group }) => group))];
  return (
    <span class="groups">
      {names.map((name) => (
        <Group key={name} name={name} calls={calls.filter(({ group }) => group === name)} />
      ))}
    </span>
  );
}

function Group({ name, calls }: { name: string; calls: Call[] }) {
  const targets = [...new Set(calls.map(({ target }) => target).filter(Boolean))];
  const count = (wanted: Call["status"]) => calls.filter(({ status }) => status === wanted).length;
  const [more, failed, cancelled] = [targets.length - TARGETS_SHOWN, count("failed"), count("cancelled")];
  const shown = targets.slice(0, TARGETS_SHOWN);
  return (
    <span class="group">
      <span class="name">{`${name} ${calls.length}`}</span>
      <span class="clip" title={shown.join("\n")}>
        <Literal text={shown.map(shortTarget).join(", ")} />
      </span>
      {more > 0 && <span class="more">{t("{0} more", more)}</span>}
      {failed > 0 && <span class="more failures">{t("{0} failed", failed)}</span>}
      {cancelled > 0 && <span class="more stopped">{t("{0} cancelled", cancelled)}</span>}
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
