// Conversions between the protocol and VS Code, and how failures reach the user.

import {
  commands,
  FileType,
  type Position,
  type QuickPickOptions,
  Range,
  SnippetString,
  type TextEditor,
  Uri,
  window,
  workspace,
} from "vscode";
import { MissingProgram } from "./program";
import type * as protocol from "./protocol";
import { t } from "./text";

export function toRange({ start, end }: protocol.Range): Range {
  return new Range(start.line, start.character, end.line, end.character);
}

/** The whole lines of a range. One that ends at the start of a line does not include that line. */
export function toLines({ start, end }: protocol.Range): Range {
  return new Range(start.line, 0, end.character === 0 ? Math.max(start.line, end.line - 1) : end.line, 0);
}

export function fromRange({ start, end }: Range): protocol.Range {
  return {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
}

export function selectionOf({ document, selection }: TextEditor): protocol.Selection {
  return { uri: document.uri.toString(), range: fromRange(selection) };
}

/** A URI as VS Code spells it: percent-encoding and drive letters can be written in several ways. */
export function normalUri(uri: string): string {
  return Uri.parse(uri).toString();
}

export function activeFileEditor(): TextEditor | undefined {
  const editor = window.activeTextEditor;
  return editor?.document.uri.scheme === "file" ? editor : undefined;
}

export function requireFileEditor(): TextEditor {
  const editor = activeFileEditor();
  if (!editor) throw new Error(t("Open a file first. An untitled one must be saved once."));
  return editor;
}

/** Undefined if nothing is there. */
export async function typeOf(uri: string): Promise<FileType | undefined> {
  return workspace.fs.stat(Uri.parse(uri)).then(
    ({ type }) => type,
    () => undefined,
  );
}

/** Opens a file at a place, or shows a folder in the Explorer. */
export async function reveal(address: string, at: Position): Promise<void> {
  const [uri, type = FileType.Unknown] = [Uri.parse(address), await typeOf(address)];
  if (type & FileType.Directory) await commands.executeCommand("revealInExplorer", uri);
  else await commands.executeCommand("vscode.open", uri, { selection: new Range(at, at) });
}

/** As a snippet, so that the lines take the indentation at the cursor. */
export async function insertAtCursor(code: string): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor) throw new Error(t("Open a file first, and put the cursor where the code should go."));
  await editor.insertSnippet(new SnippetString().appendText(code.replace(/\n$/, "")));
  await window.showTextDocument(editor.document, editor.viewColumn);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Notifications turn `[label](command:id)` into a link, and our text can quote a model or a file. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Pickers and the status bar turn `$(name)` into an icon, and our text can quote a command. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export async function choose<Row extends { label: string; detail: string }>(
  rows: Row[],
  options: QuickPickOptions,
): Promise<Row | undefined> {
  const items = rows.map((row) => ({
    row,
    label: withoutIcons(row.label),
    description: withoutIcons(row.detail),
  }));
  return (await window.showQuickPick(items, { ...options, matchOnDescription: true }))?.row;
}

export function showMessage(message: string): void {
  void window.showInformationMessage(`Emendo: ${withoutLinks(message)}`);
}

export function showError(message: string): void {
  // Without a button, a notification is cut to one line.
  void window.showErrorMessage(`Emendo: ${withoutLinks(message)}`, t("Close"));
}

export async function reportFailure(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof MissingProgram)) return showError(messageOf(error));
    void window.showErrorMessage(error.message, t("Open Settings")).then((chosen) => {
      if (chosen) void commands.executeCommand("workbench.action.openSettings", "emendo.serverPath");
    });
  }
}
