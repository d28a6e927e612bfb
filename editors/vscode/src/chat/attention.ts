// A command's answer can be slow to come, and must not take the keys of someone who has gone back to their work.

import { Disposable, TextEditorSelectionChangeKind, window } from "vscode";
import { t } from "../text";

/** VS Code tells nothing of typing in a terminal or another view, so after this long the user may be anywhere. */
const ATTENTION_MS = 10_000;

/** Awaits `work`, and says whether the user has turned to something else meanwhile. */
export async function watchingUser<Result>(work: Promise<Result>): Promise<[Result, isAway: boolean]> {
  const began = Date.now();
  let hasMoved = false;
  const { Keyboard, Mouse } = TextEditorSelectionChangeKind;
  const watchers = Disposable.from(
    window.onDidChangeTextEditorSelection(({ kind }) => {
      hasMoved ||= kind === Keyboard || kind === Mouse;
    }),
    window.onDidChangeActiveTextEditor((editor) => {
      hasMoved ||= editor !== undefined;
    }),
  );
  const result = await work.finally(() => watchers.dispose());
  return [result, hasMoved || Date.now() - began > ATTENTION_MS];
}

/** Whether the user chooses to come back. */
export async function callBack(): Promise<boolean> {
  const chosen = await window.showInformationMessage(
    t("Emendo is ready to go on with your command."),
    t("Show"),
  );
  return chosen !== undefined;
}
