import {
  CommentMode,
  type CommentThread,
  CommentThreadCollapsibleState,
  comments,
  MarkdownString,
  Range,
  Uri,
} from "vscode";

export type InsetContent = {
  /** The line that it is drawn under, or -1 for the top of the file. */
  afterLine: number;
  title: string;
  caption: string;
  sign: "+" | "-";
  lines: string[];
};

/** Lines that are not in the buffer. A comment thread is the stable API's only way to draw them in place. */
export class Insets {
  private readonly controller = comments.createCommentController("emendo", "Emendo");

  /** `kind` chooses the buttons, in the manifest's `comments/commentThread/title` menu. */
  create(uri: string, kind: "hunk" | "preview", content: InsetContent): Inset {
    const thread = this.controller.createCommentThread(
      Uri.parse(uri),
      anchor(Math.max(content.afterLine, 0)),
      [],
    );
    thread.contextValue = kind;
    thread.canReply = false;
    thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
    const inset = new Inset(thread);
    inset.show(content);
    return inset;
  }

  dispose(): void {
    this.controller.dispose();
  }
}

export class Inset {
  private shown = "";

  constructor(readonly thread: CommentThread) {}

  show({ afterLine, title, caption, sign, lines }: InsetContent): void {
    this.thread.range = afterLine < 0 ? undefined : anchor(afterLine);
    this.thread.label = title;
    const diff = lines.map((line) => `${sign} ${line}`).join("\n");
    // Setting the same body again would make it flicker.
    if (caption + diff === this.shown) return;
    this.shown = caption + diff;
    const body = new MarkdownString().appendCodeblock(diff, "diff");
    this.thread.comments = [{ author: { name: caption }, body, mode: CommentMode.Preview }];
  }

  dispose(): void {
    this.thread.dispose();
  }
}

function anchor(line: number): Range {
  return new Range(line, 0, line, 0);
}
