// Holds a reply as blocks of a bounded size. As it grows, only its end is parsed again.

import type { Token } from "markdown-it";
import { withLf } from "../../src/lines";
import { cutsOf, OUTERMOST, PIECE_CHARACTERS, resume, type Setting } from "./cuts";
import { parser } from "./parser";

/** An outermost block, or a piece of a long one. The sources of the blocks make up the whole text. */
export type Block = { start: number; source: string; setting: Setting };

/** The links that lines such as `[1]: https://…` define, by their label. */
export type Definitions = Record<string, { href: string; title: string }>;

/** Nothing that follows can change the first `settled` blocks. */
type Parsed = {
  text: string;
  blocks: Block[];
  settled: number;
  definitions: Definitions;
  settledDefinitions: Definitions;
};

export const NOTHING_PARSED: Parsed = {
  text: "",
  blocks: [],
  settled: 0,
  definitions: {},
  settledDefinitions: {},
};

const CODE_OPENING = /^(`{3,}|~{3,})[^`|\n]*\n/;

export function parse(raw: string, earlier: Parsed, pieceCharacters = PIECE_CHARACTERS): Parsed {
  const text = withLf(raw);
  const base = text.startsWith(earlier.text) ? earlier : NOTHING_PARSED;
  const { start = 0, setting = OUTERMOST } = base.blocks[base.settled] ?? {};
  const { rest, code } = withoutCode(setting.lead + text.slice(start));
  const { tokens, definitions } = outline(rest, base.settledDefinitions);
  resume(tokens, setting);
  const shift = start - setting.lead.length + code.length;
  const cuts = cutsOf(rest, tokens, setting.lead.length, pieceCharacters);
  const starts = [{ start, setting }, ...cuts.map(({ at, setting }) => ({ start: at + shift, setting }))];
  const added = starts.map((block, index) => ({
    ...block,
    source: text.slice(block.start, starts[index + 1]?.start),
  }));
  const closed = added.slice(0, isFirm(added.at(-1)) ? -1 : -2);
  const isSame = JSON.stringify(definitions) === JSON.stringify(earlier.definitions);
  return {
    text,
    blocks: [...base.blocks.slice(0, base.settled), ...added],
    settled: base.settled + closed.length,
    definitions: isSame ? earlier.definitions : definitions,
    settledDefinitions: closed
      .filter(({ source }) => source.includes("]:"))
      .reduce(
        (known, { setting, source }) => outline(setting.lead + source, known).definitions,
        base.settledDefinitions,
      ),
  };
}

export function tokensOf({ source, setting }: Block, definitions: Definitions): Token[] {
  const { rest, code } = withoutCode(setting.lead + source);
  const tokens = parser.parse(rest, { references: { ...definitions } });
  if (tokens[0]) tokens[0].content = code + tokens[0].content;
  resume(tokens, setting);
  return tokens;
}

/** The definitions that a block may use, so that no other makes it be drawn again. */
export function definitionsFor({ source, setting }: Block, all: Definitions): Definitions {
  const entries = Object.entries(all);
  const words = entries.length > 0 ? parser.utils.normalizeReference(setting.lead + source) : "";
  return Object.fromEntries(entries.filter(([label]) => words.includes(label)));
}

/** Parses the blocks, but not the words in them. */
function outline(text: string, known: Definitions): { tokens: Token[]; definitions: Definitions } {
  const [tokens, definitions]: [Token[], Definitions] = [[], { ...known }];
  parser.block.parse(text, parser, { references: definitions }, tokens);
  return { tokens, definitions };
}

/** Any other last block can still join the one before it, as "2" does when it becomes "2. Then". */
function isFirm(last?: Block): boolean {
  return last?.setting.inside === "paragraph" || CODE_OPENING.test(last?.source ?? "");
}

/** Takes the whole lines out of a code block that starts the text. They mean nothing to Markdown, and can be many. */
function withoutCode(text: string): { rest: string; code: string } {
  const [opening, fence] = CODE_OPENING.exec(text) ?? [];
  if (!opening || !fence) return { rest: text, code: "" };
  const closing = text.indexOf(fence, opening.length);
  const end = text.lastIndexOf("\n", closing < 0 ? text.length : closing) + 1;
  return { rest: opening + text.slice(end), code: text.slice(opening.length, end) };
}
