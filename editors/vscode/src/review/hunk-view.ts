import {
  CodeLens,
  type CommentThread,
  commands,
  DecorationRangeBehavior,
  Disposable,
  EventEmitter,
  languages,
  OverviewRulerLane,
  Range,
  type TextDocument,
  type TextEditor,
  type TextEditorDecorationType,
  ThemeColor,
  Uri,
  window,
} from "vscode";
import { toLines } from "../editor";
import { splitLines } from "../lines";
import type { Hunk } from "../protocol";
import { t } from "../text";
import type { Changes } from "./changes";
import type { Inset, InsetContent, Insets } from "./insets";

/** Each inset is a heavy widget. Later hunks get theirs as earlier ones are decided. */
const MAX_INSETS_IN_FILE = 30;

const LENSES = [
  { title: t("Keep Change"), command: "emendo.keep" },
  { title: t("Undo Change"), command: "emendo.undo" },
  { title: t("Revise Change"), command: "emendo.revise" },
];

/** Colours the side of each hunk that is in the buffer, and draws the other side next to it. */
export class HunkView {
  private readonly added = lineDecoration(
    "diffEditor.insertedLineBackground",
    "editorGutter.addedBackground",
  );
  private readonly removed = lineDecoration(
    "diffEditor.removedLineBackground",
    "editorGutter.deletedBackground",
  );
  private readonly addedWords = wordDecoration("diffEditor.insertedText");
  private readonly removedWords = wordDecoration("diffEditor.removedText");
  private readonly lensesChanged = new EventEmitter<void>();
  private readonly drawn = new Map<string, { uri: string; inset: Inset }>();
  private readonly subscriptions: Disposable;

  constructor(
    private readonly changes: Changes,
    private readonly insets: Insets,
  ) {
    this.subscriptions = Disposable.from(
      this.added,
      this.removed,
      this.addedWords,
      this.removedWords,
      changes.onChange((uri) => this.draw(uri)),
      window.onDidChangeVisibleTextEditors((editors) => {
        for (const { document } of editors) this.draw(document.uri.toString());
      }),
      window.onDidChangeActiveTextEditor(() => this.enableKeys()),
      languages.registerCodeLensProvider(
        { scheme: "file" },
        {
          onDidChangeCodeLenses: this.lensesChanged.event,
          provideCodeLenses: (document) => this.lenses(document),
        },
      ),
    );
  }

  hunkIdsOf(thread: CommentThread): string[] {
    const [id, drawn] = [...this.drawn].find(([, { inset }]) => inset.thread === thread) ?? [];
    return (drawn && this.changes.hunksIn(drawn.uri).find((hunk) => hunk.id === id)?.ids) ?? [];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private draw(uri: string): void {
    const editors = window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri);
    const boxed = this.changes.hunksIn(uri).filter(absentText).slice(0, MAX_INSETS_IN_FILE);
    for (const [id, drawn] of this.drawn) {
      if (drawn.uri !== uri || boxed.some((hunk) => hunk.id === id)) continue;
      drawn.inset.dispose();
      this.drawn.delete(id);
    }
    for (const hunk of boxed) {
      const drawn = this.drawn.get(hunk.id);
      if (drawn) drawn.inset.show(insetOf(hunk));
      else if (editors.length > 0)
        this.drawn.set(hunk.id, { uri, inset: this.insets.create(uri, "hunk", insetOf(hunk)) });
    }
    for (const editor of editors) this.decorate(editor);
    this.lensesChanged.fire();
    this.enableKeys();
  }

  private decorate(editor: TextEditor): void {
    const hunks = this.changes.hunksIn(editor.document.uri.toString()).filter(presentText);
    const linesOf = (state: Hunk["state"]) =>
      hunks.filter((hunk) => hunk.state === state).map((hunk) => toLines(hunk.range));
    editor.setDecorations(this.added, linesOf("applied"));
    editor.setDecorations(this.removed, linesOf("proposed"));
    const wordsOf = (state: Hunk["state"]) =>
      hunks.filter((hunk) => hunk.state === state).flatMap(presentWords);
    editor.setDecorations(this.addedWords, wordsOf("applied"));
    editor.setDecorations(this.removedWords, wordsOf("proposed"));
  }

  /** Buttons for the hunks that have no inset to carry them. */
  private lenses(document: TextDocument): CodeLens[] {
    return this.changes
      .hunksIn(document.uri.toString())
      .filter((hunk) => !this.drawn.has(hunk.id))
      .flatMap(({ ids, range }) =>
        LENSES.map((lens) => new CodeLens(toLines(range), { ...lens, arguments: [{ hunkIds: ids }] })),
      );
  }

  private enableKeys(): void {
    const uri = window.activeTextEditor?.document.uri.toString() ?? "";
    void commands.executeCommand("setContext", "emendo.fileHasHunks", this.changes.hunksIn(uri).length > 0);
    // As objects, which VS Code turns into the addresses of a remote window.
    const files = this.changes.files.map(({ uri }) => Uri.parse(uri));
    void commands.executeCommand("setContext", "emendo.hasHunks", files.length > 0);
    void commands.executeCommand("setContext", "emendo.changedFiles", files);
  }
}

function presentText(hunk: Hunk): string {
  return hunk.state === "proposed" ? hunk.oldText : hunk.newText;
}

function presentWords({ state, range: { start }, words }: Hunk): Range[] {
  return (words?.[state === "proposed" ? "old" : "new"] ?? []).map(
    ([line, from, to]) => new Range(start.line + line, from, start.line + line, to),
  );
}

function absentText(hunk: Hunk): string {
  return hunk.state === "proposed" ? hunk.newText : hunk.oldText;
}

/** As in a diff, removed lines go above and added lines below. Nothing can be drawn above the first line. */
function insetOf(hunk: Hunk): InsetContent {
  const proposed = hunk.state === "proposed";
  const { start, end } = toLines(hunk.range);
  const below = start.line === 0 || (proposed && presentText(hunk) !== "");
  const action = proposed ? t("Emendo proposes") : t("Emendo removed");
  const title = start.line === 0 && !presentText(hunk) ? t("{0} above line 1", action) : action;
  return {
    afterLine: below ? end.line : start.line - 1,
    title: hunk.conflict ? t("{0} (these lines have changed since)", title) : title,
    sign: proposed ? "+" : "-",
    lines: splitLines(absentText(hunk)),
  };
}

function lineDecoration(background: string, mark: string): TextEditorDecorationType {
  return window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor(background),
    // High-contrast themes have no background for changed lines.
    borderColor: new ThemeColor(mark),
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
    overviewRulerColor: new ThemeColor(mark),
    overviewRulerLane: OverviewRulerLane.Left,
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
  });
}

function wordDecoration(colour: string): TextEditorDecorationType {
  return window.createTextEditorDecorationType({
    backgroundColor: new ThemeColor(`${colour}Background`),
    // Only high-contrast themes have this colour.
    outlineColor: new ThemeColor(`${colour}Border`),
    outlineStyle: "dashed",
    outlineWidth: "1px",
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
  });
}
