import { type CommentThread, Position, type TextEditor, window } from "vscode";
import {
  activeFileEditor,
  requireFileEditor,
  reveal,
  selectionOf,
  toLines,
  typeOf,
  withoutIcons,
  withoutLinks,
} from "../editor";
import type { Hunk, HunkFilter, Reviewed } from "../protocol";
import type { Server } from "../server";
import { t } from "../text";
import type { Changes } from "./changes";
import type { Diffs } from "./diffs";
import type { HunkView } from "./hunk-view";
import { type Stack, stacksIn } from "./stacks";

type Decision = "apply" | "keep" | "undo";
/** A lens or code action names the hunks, an inset's button gives its thread, and a key gives nothing. */
type Target = { hunkIds: string[] } | CommentThread | undefined;

const STATUS_MS = 5000;

/** Turns what the user points at into a hunk filter, and shows the server's answer. */
export class Review {
  /** Stands for the cursor while no text file is active. */
  private opened = { uri: "", line: 0 };

  constructor(
    private readonly server: Server,
    private readonly changes: Changes,
    private readonly view: HunkView,
    private readonly diffs: Diffs,
  ) {}

  async decide(decision: Decision, filter: HunkFilter): Promise<void> {
    const answer = await this.server.request(`emendo/${decision}`, filter);
    if ("conflicts" in answer) showOutcome(answer);
  }

  async hunk(decision: Decision, target: Target): Promise<void> {
    const hunkIds = await this.hunkIdsOf(target);
    if (hunkIds.length > 0) await this.decide(decision, { hunkIds });
  }

  /** Opens a file at a change. A document, or a file that is not there, can only be read as a diff of its text. */
  async openFile(uri: string, line = this.changes.hunksIn(uri)[0]?.range.start.line ?? 0): Promise<void> {
    const file = this.changes.of(uri);
    this.opened = { uri, line };
    const isDocument = file?.binary && file.added + file.removed > 0;
    if (file && (isDocument || (await typeOf(uri)) === undefined)) await this.diffs.showFile(file);
    else await reveal(uri, new Position(line, 0));
  }

  /** Goes to the next hunk or the one before, on into the other files, and round again. */
  async step(direction: 1 | -1): Promise<void> {
    const editor = activeFileEditor();
    const here = editor
      ? { uri: editor.document.uri.toString(), line: editor.selection.active.line }
      : this.opened;
    const compare = (a: typeof here, b: typeof here) =>
      direction * (a.uri.localeCompare(b.uri) || a.line - b.line);
    const places = this.changes.files
      .flatMap(({ uri, hunks, binary }) =>
        (binary ? hunks.slice(0, 1) : this.changes.hunksIn(uri)).map(({ range }) => ({
          uri,
          line: range.start.line,
        })),
      )
      .sort(compare);
    // The cursor cannot stand on a hunk that lies past the last line.
    const isReached = ({ uri, line }: typeof here) =>
      uri === here.uri && Math.min(line, (editor?.document.lineCount ?? 0) - 1) === here.line;
    const next = places.find((place) => compare(place, here) > 0 && !isReached(place)) ?? places[0];
    if (!next) return showStatus(t("No change awaits review."));
    await this.openFile(next.uri, next.line);
    const number = direction > 0 ? places.indexOf(next) + 1 : places.length - places.indexOf(next);
    showStatus(t("Change {0} of {1}", number, places.length));
  }

  async activeFile(decision: Decision): Promise<void> {
    await this.decide(decision, { uri: requireFileEditor().document.uri.toString() });
  }

  async redo(): Promise<void> {
    showOutcome(await this.server.request("emendo/redo", {}));
  }

  async hunkIdsOf(target: Target): Promise<string[]> {
    if (target && "hunkIds" in target) return target.hunkIds;
    if (target) return this.view.hunkIdsOf(target);
    const editor = requireFileEditor();
    // The drawn ranges lag behind typing, so ask for the present ones.
    const { files } = await this.server.request("emendo/changes", { uri: editor.document.uri.toString() });
    const hunks = pointedAt(files.flatMap(stacksIn), editor);
    if (hunks.length === 0) showStatus(t("No change is in view."));
    return hunks.flatMap((hunk) => hunk.ids);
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
function pointedAt(hunks: Stack[], editor: TextEditor): Stack[] {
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
