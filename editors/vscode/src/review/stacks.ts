// Hunks that rewrite one another are reviewed as one change: the original lines against the latest.

import { splitLines } from "../lines";
import type { Hunk } from "../protocol";

export type Stack = Hunk & { ids: string[] };
/** Gives nothing if the text that the ranges are for is not at hand. */
type LineAt = (line: number) => string | undefined;
type Pile = { top: Hunk; ids: string[]; first: number; last: number; old: string[]; now: string[] };

export function stacksOf(hunks: Hunk[], lineAt: LineAt): Stack[] {
  let piles = hunks.map(pileOf);
  const buried = piles
    .filter(({ top, now }) => top.state === "applied" && top.conflict && now.length > 0)
    .sort((a, b) => numberOf(b.top) - numberOf(a.top));
  for (const pile of buried) {
    const touching = piles.filter(
      ({ top, first, last }) =>
        top.state === "applied" &&
        first <= pile.last &&
        pile.first <= last &&
        numberOf(top) > numberOf(pile.top),
    );
    // One at either end may merely lie next to it.
    const inside = touching.filter(({ first, last }) => first < pile.last && pile.first < last);
    for (const later of [touching.slice(1, -1), touching.slice(1), touching.slice(0, -1), touching]) {
      const whole = inside.every((other) => later.includes(other)) && joined(pile, later, lineAt);
      if (!whole) continue;
      piles = piles.flatMap((other) => {
        if (other === later[0]) return whole;
        return other === pile || later.includes(other) ? [] : other;
      });
      break;
    }
  }
  return piles.map(stackOf);
}

/** Hunks are numbered in the order in which they were made. */
function numberOf({ id }: Hunk): number {
  return Number(/\d+$/.exec(id));
}

function pileOf(top: Hunk): Pile {
  const { start, end } = top.range;
  const last = end.line + (end.character > (end.line === start.line ? start.character : 0) ? 1 : 0);
  const [old, now] = [splitLines(top.oldText), splitLines(top.newText)];
  return { top, ids: [top.id], first: start.line, last, old, now };
}

/** Joins `pile` to the later ones, if taking those back would leave exactly the lines that it wrote. */
function joined(pile: Pile, later: Pile[], lineAt: LineAt): Pile | undefined {
  const [head, tail] = [later[0], later.at(-1)];
  if (!head || !tail) return undefined;
  const [first, last] = [Math.min(pile.first, head.first), Math.max(pile.last, tail.last)];
  const parts: (Pile | number)[] = [];
  let line = first;
  for (const other of later) {
    while (line < other.first) parts.push(line++);
    parts.push(other);
    line = other.last;
  }
  while (line < last) parts.push(line++);
  const before = parts.flatMap((part) => (typeof part === "number" ? lineAt(part) : part.old));

  // Only a pile at either end can reach beyond these lines, and it must have rewritten some of them.
  const spare = before.length - pile.now.length;
  const mostBefore = parts[0] === head ? Math.max(head.old.length - 1, 0) : 0;
  const mostAfter = parts.at(-1) === tail ? Math.max(tail.old.length - 1, 0) : 0;
  for (let skip = Math.max(spare - mostAfter, 0); skip <= Math.min(spare, mostBefore); skip++) {
    if (!pile.now.every((text, index) => (before[skip + index] ?? text) === text)) continue;
    const old = [...head.old.slice(0, skip), ...pile.old, ...tail.old.slice(tail.old.length - spare + skip)];
    let index = -skip;
    const now = parts.flatMap((part) => {
      index += typeof part === "number" ? 1 : part.old.length;
      return typeof part === "number" ? pile.now.slice(index - 1, index) : part.now;
    });
    const { top } = later.find((other) => other.top.conflict) ?? head;
    return { top, ids: [pile.top.id, ...later.flatMap(({ ids }) => ids)], first, last, old, now };
  }
  return undefined;
}

function stackOf({ top, ids, first, last, old, now }: Pile): Stack {
  if (ids.length === 1) return { ...top, ids };
  // The marked words are those that differ from the last draft.
  const { words: _, ...rest } = top;
  const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const range = { start: { line: first, character: 0 }, end: { line: last, character: 0 } };
  return { ...rest, ids, range, oldText: textOf(old), newText: textOf(now) };
}
