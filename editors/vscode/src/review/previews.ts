import { type CommentThread, Disposable, ThemeColor, window } from "vscode";
import { batched } from "../batch";
import { normalUri, toLines, toRange } from "../editor";
import { splitLines } from "../lines";
import type { Event, Range } from "../protocol";
import type { Server } from "../server";
import type { Inset, InsetContent, Insets } from "./insets";

type Preview = { sessionId: string; uri: string; range: Range; text: string; inset?: Inset };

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
    const known = this.previews.get(id);
    const text = (known?.text ?? "") + event.text;
    this.previews.set(id, { ...known, sessionId, uri: normalUri(event.uri), range, text });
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

function insetOf({ range, text }: Preview): InsetContent {
  return {
    afterLine: toLines(range).end.line,
    title: "Emendo is writing…",
    sign: "+",
    lines: splitLines(text),
    tail: SHOWN_LINES,
  };
}
