// Finds where Markdown can be cut into pieces that parse alone: between its outermost blocks, and inside long ones.

import type { Token } from "markdown-it";
import { parser } from "./parser";

/** What a piece needs to go on inside the lists, quotes or table in which it was cut. */
export type Setting = {
  /** Markdown that opens them again. In it, an empty heading stands for what a list item held before. */
  lead: string;
  /** How many list items the lead opens. */
  items: number;
  /** The number that each numbered list has reached, the outermost first. */
  numbers: number[];
  inside?: "list" | "quote" | "item" | "table" | "paragraph";
};

type Cut = { at: number; setting: Setting };

export const OUTERMOST: Setting = { lead: "", items: 0, numbers: [] };

/** A cut in a list or a quote does not show, so those pieces can be small. */
export const PIECE_CHARACTERS = 1000;
const TABLE_ROWS = 100;
/** A paragraph is cut once it is twice as long as this. */
const PARAGRAPH_CHARACTERS = 2000;
const ATTEMPTS = 4;

/** What follows a cut in a paragraph must not start another kind of block. */
const WORD = String.raw`(?=[\p{L}\p{So}]|\d+[^\d.)])`;
const BREAKS = [String.raw`[.!?]\s+|[。！？]`, String.raw`\s`, "."].map(
  (before) => new RegExp(`(?:${before})${WORD}`, "gu"),
);

/** `tokens` are the blocks of `text`, whose first piece starts at `start`. */
export function cutsOf(text: string, tokens: Token[], start: number, pieceCharacters: number): Cut[] {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const startOf = (line = 0) => starts[line] ?? text.length;
  const lineAt = (line: number) => text.slice(startOf(line), startOf(line + 1));
  const cuts: Cut[] = [];
  const open: Token[] = [];
  const numbers = new Map<Token, number>();
  let [pieceStart, lineStart, rows] = [start, startOf(tokens[0]?.map?.[0]), 0];
  const cut = (at: number, inside?: Setting["inside"]) => {
    const setting = {
      lead: leadOf(open, lineAt, inside),
      items: open.filter(isItem).length,
      numbers: open.flatMap((list) => numbers.get(list) ?? []),
      inside,
    };
    cuts.push({ at, setting });
    pieceStart = at;
  };

  for (const token of tokens) {
    const parent = token.nesting < 0 ? open.pop() : open.at(-1);
    if (token.nesting < 0) continue;
    if (parent?.tag === "ol")
      numbers.set(parent, (numbers.get(parent) ?? Number(parent.attrGet("start") ?? 1) - 1) + 1);
    const at = startOf(token.map?.[0]);
    if (token.tag === "tbody") rows = 0;
    else if (parent?.tag === "tbody") {
      if (rows > 0 && rows % TABLE_ROWS === 0) cut(at, "table");
      rows++;
    } else if (at > Math.max(lineStart, pieceStart)) {
      if (!parent) cut(at);
      else if (at - pieceStart >= pieceCharacters) cut(at, placeOf(token, parent));
    }
    // The line under a link's definition is read as if it went on from a paragraph.
    lineStart = Math.max(lineStart, token.type === "reference_definition" ? startOf(token.map?.[1]) : at);
    if (token.type === "paragraph_open")
      for (const place of breaksIn(text, Math.max(at, pieceStart), startOf(token.map?.[1])))
        cut(place, "paragraph");
    if (token.nesting > 0) open.push(token);
  }
  return cuts;
}

/** Makes the tokens of a piece, which was parsed behind its lead, go on from the piece before. */
export function resume(tokens: Token[], { lead, items, numbers }: Setting): void {
  if (!lead && numbers.length === 0) return;
  const leadLines = lead.split("\n").length - 1;
  for (const item of tokens.filter(isItem).slice(0, items)) item.attrSet("class", "continued");
  const lists = tokens.filter(({ type }) => type === "ordered_list_open");
  for (const [index, number] of numbers.entries()) lists[index]?.attrSet("start", number);
  for (const token of tokens)
    if (token.type === "heading_open" && (token.map?.[0] ?? 0) < leadLines) token.hidden = true;
}

function isItem({ type }: Token): boolean {
  return type === "list_item_open";
}

function placeOf({ type }: Token, parent: Token): Setting["inside"] {
  return type.includes("list") ? "list" : parent.tag === "blockquote" ? "quote" : "item";
}

/** A quote needs no line here, as each of its own lines opens it. */
function leadOf(open: Token[], lineAt: (line: number) => string, inside: Setting["inside"]): string {
  const lines = new Map<number, string>();
  const firstLines = open.filter(isItem).map(({ map }) => map?.[0] ?? 0);
  for (const line of firstLines) {
    const count = firstLines.filter((other) => other === line).length;
    const markers = new RegExp(String.raw`^((?:[\s>]*(?:[-*+]|\d+[.)])){${count}})((?: {1,4}|\t)(?=\S))?`);
    const [, marks = "", gap = " "] = markers.exec(lineAt(line)) ?? [];
    lines.set(line, `${marks}${gap}#\n`);
  }
  const [head] = open.find(({ tag }) => tag === "table")?.map ?? [];
  if (head !== undefined) lines.set(head, lineAt(head) + lineAt(head + 1));
  const lead = [...lines.values()].join("");
  if (inside !== "paragraph") return lead;
  const quotes = open.length - 1 - open.findLastIndex(isItem);
  return lead.replace(/#\n$/, "") + "> ".repeat(quotes);
}

/** Prefers the end of a sentence, outside any link, emphasis or code. */
function* breaksIn(text: string, start: number, end: number): Generator<number> {
  for (let from = start; end - from > 2 * PARAGRAPH_CHARACTERS; ) {
    const words = text.slice(from, from + 2 * PARAGRAPH_CHARACTERS);
    const places = BREAKS.flatMap((pattern) =>
      [...words.slice(PARAGRAPH_CHARACTERS).matchAll(pattern)]
        .slice(0, ATTEMPTS)
        .map(({ index, 0: before }) => PARAGRAPH_CHARACTERS + index + before.length),
    );
    const drawn = (part: string) => parser.renderInline(part).replace(/\s/g, "");
    const whole = drawn(words);
    const place =
      places.find((at) => drawn(words.slice(0, at)) + drawn(words.slice(at)) === whole) ?? places[0];
    if (place === undefined) return;
    from += place;
    yield from;
  }
}
