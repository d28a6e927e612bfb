import {
  CommentMode,
  type CommentThread,
  CommentThreadCollapsibleState,
  comments,
  MarkdownString,
  Range,
  Uri,
} from "vscode";
import { t } from "../text";

export type InsetContent = {
  afterLine: number;
  title: string;
  sign: "+" | "-";
  lines: string[];
  /** Shows only this many lines, from the end. */
  tail?: number;
};

/** Lines that are not in the buffer. A comment thread is the stable API's only way to draw them in place. */
export class Insets {
  private readonly controller = comments.createCommentController("emendo", "Emendo");

  /** `kind` chooses the buttons, in the manifest's `comments/commentThread/title` menu. */
  create(uri: string, kind: "hunk" | "preview", content: InsetContent): Inset {
    const thread = this.controller.createCommentThread(Uri.parse(uri), anchor(content.afterLine), []);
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
  private shown: string | undefined;

  constructor(readonly thread: CommentThread) {}

  show({ afterLine, title, sign, lines, tail = lines.length }: InsetContent): void {
    this.thread.range = anchor(afterLine);
    this.thread.label = title;
    // The gap stands for the editor's gutter, so that the code lines up with the buffer's.
    const diff = lines
      .slice(-tail)
      .map((line) => `${sign}    ${line}`)
      .join("\n");
    const count = lines.length === 1 ? t("1 line") : t("{0} lines", lines.length);
    const label = lines.length === 0 ? t("Waiting for the model") : count;
    // Setting the same body again would make it flicker.
    if (label + diff === this.shown) return;
    this.shown = label + diff;
    const body = new MarkdownString().appendCodeblock(diff, "diff");
    this.thread.comments = [{ author: { name: "" }, label, body, mode: CommentMode.Preview }];
  }

  dispose(): void {
    this.thread.dispose();
  }
}

function anchor(line: number): Range {
  return new Range(line, 0, line, 0);
}
