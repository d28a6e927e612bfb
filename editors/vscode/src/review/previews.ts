import { type CommentThread, Disposable, ThemeColor, window } from "vscode";
import { batched } from "../batch";
import { normalUri, toLines, toRange } from "../editor";
import { splitLines } from "../lines";
import type { Event, Range } from "../protocol";
import type { Server } from "../server";
import { t } from "../text";
import type { Inset, InsetContent, Insets } from "./insets";

type Preview = {
  sessionId: string;
  uri: string;
  range: Range;
  text: string;
  /** How many of the replaced lines lie below the inset. */
  linesBelow: number;
  inset?: Inset;
};

const FRAME_MS = 80;
/** A taller inset would scroll, and hide the line that is being written. */
const SHOWN_LINES = 12;

/** Draws an edit while it streams, under the lines that it will replace. The buffer is not touched. */
export class Previews {
  private readonly previews = new Map<string, Preview>();
  private readonly replaced = window.createTextEditorDecorationType({
    isWholeLine: true,
    opacity: "0.6",
    backgroundColor: new ThemeColor("editor.rangeHighlightBackground"),
  });
  private readonly drawSoon = batched(FRAME_MS, () => this.draw());
  private readonly subscriptions = Disposable.from(
    this.replaced,
    window.onDidChangeVisibleTextEditors(this.drawSoon),
  );

  constructor(
    private readonly server: Server,
    private readonly insets: Insets,
  ) {
    server.onEvent((event) => this.follow(event));
    server.onStop(() => {
      for (const id of this.previews.keys()) this.end(id);
    });
  }

  /** Cancels the turn that is writing this preview. */
  async stop(thread: CommentThread): Promise<void> {
    const preview = [...this.previews.values()].find(({ inset }) => inset?.thread === thread);
    if (preview) await this.server.request("emendo/cancel", { sessionId: preview.sessionId });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(event: Event): void {
    if (event.type === "edit_preview_end") this.end(event.id);
    if (event.type !== "edit_preview") return;
    const { id, sessionId, range } = event;
    const uri = normalUri(event.uri);
    const known = this.previews.get(id) ?? {
      sessionId,
      uri,
      text: "",
      linesBelow: linesBelowInset(uri, range),
    };
    this.previews.set(id, { ...known, range, text: known.text + event.text });
    this.drawSoon();
  }

  private end(id: string): void {
    this.previews.get(id)?.inset?.dispose();
    this.previews.delete(id);
    this.draw();
  }

  private draw(): void {
    const previews = [...this.previews.values()];
    for (const preview of previews) {
      if (preview.inset) preview.inset.show(insetOf(preview));
      else preview.inset = this.insets.create(preview.uri, "preview", insetOf(preview));
    }
    for (const editor of window.visibleTextEditors) {
      const here = previews.filter(
        ({ uri, range }) => uri === editor.document.uri.toString() && !toRange(range).isEmpty,
      );
      editor.setDecorations(
        this.replaced,
        here.map(({ range }) => toLines(range)),
      );
    }
  }
}

/** The inset goes under the replaced lines, or under the first visible one if they run off the screen. */
function linesBelowInset(uri: string, range: Range): number {
  const { start, end } = toLines(range);
  const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  const [first, last] = [editor?.visibleRanges[0], editor?.visibleRanges.at(-1)];
  if (!first || !last || end.line <= last.end.line) return 0;
  return end.line - Math.max(start.line, first.start.line);
}

function insetOf({ range, text, linesBelow }: Preview): InsetContent {
  const { start, end } = toLines(range);
  return {
    afterLine: Math.max(start.line, end.line - linesBelow),
    title: t("Emendo is writing…"),
    sign: "+",
    lines: splitLines(text),
    tail: SHOWN_LINES,
  };
}
