import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { batched } from "../src/batch";
import { IconButton } from "./controls";
import { consume, focusMessageBox, isComposing } from "./keys";
import { escaped } from "./pattern";
import { t } from "./text";

const MAX_MATCHES = 999;
const REFRESH_MS = 200;

/** Finds words in the conversation. VS Code's own find box does not serve a view in the side bar. */
export function Find({ calls, close }: { calls: number; close: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [matches, setMatches] = useState<Range[]>([]);
  /** Counted from the end, where the reader is. Earlier turns may still be arriving at the start. */
  const [back, setBack] = useState(0);
  const index = matches.length - 1 - Math.min(back, matches.length - 1);
  const current = matches[index];

  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [calls]);
  useLayoutEffect(() => {
    const log = document.querySelector("main");
    if (!log) return;
    let active = true;
    const search = () => active && setMatches(matchesIn(log, query));
    const observer = new MutationObserver(batched(REFRESH_MS, search));
    observer.observe(log, { subtree: true, childList: true, characterData: true });
    search();
    setBack(0);
    return () => {
      active = false;
      observer.disconnect();
    };
  }, [query]);
  useLayoutEffect(() => {
    CSS.highlights.set("match", new Highlight(...matches));
    CSS.highlights.set("current", new Highlight(...(current ? [current] : [])));
    return () => CSS.highlights.clear();
  }, [matches, current]);
  useLayoutEffect(() => scrollTo(current), [current?.startContainer, current?.startOffset]);

  const move = (step: number) =>
    matches.length > 0 && setBack((back - step + matches.length) % matches.length);
  const leave = () => {
    close();
    focusMessageBox();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") leave();
    else if (event.key === "Enter") move(event.shiftKey ? 1 : -1);
    else return;
    consume(event);
  };
  return (
    <search class="find">
      <input
        ref={input}
        type="search"
        aria-label={t("Find in the chat")}
        placeholder={t("Find in the chat")}
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <output>{query && (current ? `${index + 1}/${matches.length}` : t("No results"))}</output>
      <IconButton icon="arrow-up" label={t("Earlier match")} disabled={!current} onClick={() => move(-1)} />
      <IconButton icon="arrow-down" label={t("Later match")} disabled={!current} onClick={() => move(1)} />
      <IconButton icon="close" label={t("Close")} onClick={leave} />
    </search>
  );
}

/** The latest matches, in any letter case. One can run across elements, as in coloured code. */
function matchesIn(root: Element, query: string): Range[] {
  if (!query) return [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }
  const pattern = new RegExp(escaped(query).replace(/\s/g, "\\s"), "gi");
  let at = 0;
  const pointAt = (offset: number, past: number): [Node, number] => {
    while ((nodes[at + 1]?.start ?? Infinity) <= offset) at++;
    return [nodes[at]?.node ?? root, offset - (nodes[at]?.start ?? 0) + past];
  };
  return [...text.matchAll(pattern)].slice(-MAX_MATCHES).map(({ index, 0: found }) => {
    const range = new Range();
    range.setStart(...pointAt(index, 0));
    range.setEnd(...pointAt(index + found.length - 1, 1));
    return range;
  });
}

function scrollTo(match?: Range): void {
  const main = document.querySelector("main");
  if (!match || !main) return;
  const [place, view] = [match.getBoundingClientRect(), main.getBoundingClientRect()];
  if (place.top < view.top || place.bottom > view.bottom)
    main.scrollTop += place.top - view.top - view.height / 2;
}
