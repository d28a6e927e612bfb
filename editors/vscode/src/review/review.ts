import { type CommentThread, type TextEditor, window } from "vscode";
import { requireFileEditor, selectionOf, toLines, withoutIcons, withoutLinks } from "../editor";
import type { Hunk, HunkFilter, Reviewed } from "../protocol";
import type { Server } from "../server";
import { t } from "../text";
import type { HunkView } from "./hunk-view";

type Decision = "apply" | "keep" | "undo";

const STATUS_MS = 5000;

/** Turns what the user points at into a hunk filter, and shows the server's answer. */
export class Review {
  constructor(
    private readonly server: Server,
    private readonly view: HunkView,
  ) {}

  async decide(decision: Decision, filter: HunkFilter): Promise<void> {
    const answer = await this.server.request(`emendo/${decision}`, filter);
    if ("conflicts" in answer) showOutcome(answer);
  }

  /** A lens or code action names the hunks, an inset's button gives its thread, and a key gives nothing. */
  async hunk(decision: Decision, target?: { hunkIds: string[] } | CommentThread): Promise<void> {
    const hunkIds = await this.hunkIdsOf(target);
    if (hunkIds.length > 0) await this.decide(decision, { hunkIds });
    else showStatus(t("No change is in view."));
  }

  async activeFile(decision: Decision): Promise<void> {
    await this.decide(decision, { uri: requireFileEditor().document.uri.toString() });
  }

  async redo(): Promise<void> {
    showOutcome(await this.server.request("emendo/redo", {}));
  }

  private async hunkIdsOf(target?: { hunkIds: string[] } | CommentThread): Promise<string[]> {
    if (target && "hunkIds" in target) return target.hunkIds;
    if (target) {
      const id = this.view.hunkIdOf(target);
      return id ? [id] : [];
    }
    const editor = requireFileEditor();
    // The drawn ranges lag behind typing, so ask for the present ones.
    const { files } = await this.server.request("emendo/changes", { uri: editor.document.uri.toString() });
    return pointedAt(files[0]?.hunks ?? [], editor).map((hunk) => hunk.id);
  }
}

export function showOutcome({ conflicts, message }: Omit<Reviewed, "moved">): void {
  if (conflicts.length > 0) void window.showWarningMessage(`Emendo: ${withoutLinks(message)}`);
  else showStatus(message);
}

function showStatus(message: string): void {
  window.setStatusBarMessage(`Emendo: ${withoutIcons(message)}`, STATUS_MS);
}

/** The hunks that the selection touches, or else the nearest one on the screen. */
function pointedAt(hunks: Hunk[], editor: TextEditor): Hunk[] {
  const selected = toLines(selectionOf(editor).range);
  const distance = ({ range }: Hunk) => {
    const lines = toLines(range);
    return Math.max(0, lines.start.line - selected.end.line, selected.start.line - lines.end.line);
  };
  const touched = hunks.filter((hunk) => distance(hunk) === 0);
  if (touched.length > 0) return touched;
  return hunks
    .filter(({ range }) => editor.visibleRanges.some((visible) => visible.intersection(toLines(range))))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, 1);
}
