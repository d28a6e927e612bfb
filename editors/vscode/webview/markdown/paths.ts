// Paths that stand outside code. As markup, `C:\a\.env` would lose a backslash and `__init__.py` turn bold.

import type { StateInline } from "markdown-it";

const MAX_PATH_CHARACTERS = 260;
const NOT_IN_PATH = /[^\p{L}\p{N}_\-./\\:%~*$]/u;
const DRIVE = /(?<![a-z])[a-z]:\\(?!\\)/i;
const FOLDER = /(?<!\\)\\(?:\.?[\p{L}\p{N}]|__|\*\.)/u;
/** It has a folder or an extension, or is one of Python's special names. */
const NAME = /\/|\.[a-z]|^__\w+__[.:]*$/i;
const [WILDCARD_BEFORE, WILDCARD_AFTER] = [/[/\\_]\**$/, /^\*+(?:[/\\]|[._][\p{L}\p{N}])/u];

/** An inline rule that takes such a character as text. */
export function pathCharacter(state: StateInline, silent: boolean): boolean {
  const { src, pos, posMax } = state;
  const character = src.charAt(pos);
  if (!"\\_*".includes(character)) return false;
  const before =
    src
      .slice(Math.max(0, pos - MAX_PATH_CHARACTERS), pos)
      .split(NOT_IN_PATH)
      .at(-1) ?? "";
  const [rest = ""] = src.slice(pos, Math.min(posMax, pos + MAX_PATH_CHARACTERS)).split(NOT_IN_PATH, 1);
  const isWindows = DRIVE.test(before + rest) || FOLDER.test(before + rest);
  const isText =
    character === "*"
      ? WILDCARD_BEFORE.test(before) && WILDCARD_AFTER.test(rest)
      : isWindows || (character === "_" && NAME.test(before + rest));
  if (!isText) return false;
  if (!silent) state.pending += character;
  state.pos++;
  return true;
}
