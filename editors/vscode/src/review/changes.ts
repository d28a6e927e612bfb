import { EventEmitter } from "vscode";
import { normalUri, reportFailure } from "../editor";
import type { FileChanges, Hunk } from "../protocol";
import type { Server } from "../server";

/** The hunks that await review, as the server last reported them. */
export class Changes {
  private readonly changed = new EventEmitter<string>();
  /** Fires with the URI of a file whose hunks changed. */
  readonly onChange = this.changed.event;

  private readonly byUri = new Map<string, FileChanges>();
  /** Turns in the order that they began, from the last one that changed a file. */
  private recentTurns: string[] = [];
  private lastChangingTurn: string | undefined;

  constructor(server: Server) {
    server.onEvent((event) => {
      if (event.type === "turn_started") this.recentTurns.push(event.turnId);
      if (event.type === "changes_updated") this.update(event);
    });
    server.onStart(() =>
      reportFailure(async () => {
        const { files } = await server.request("emendo/changes", { pending: true });
        for (const file of files) this.update(file);
      }),
    );
    server.onStop(() => {
      for (const file of this.files) this.update({ ...file, hunks: [] });
    });
  }

  get files(): FileChanges[] {
    return [...this.byUri.values()];
  }

  /** The latest turn of this window that changed a file. */
  get lastTurnId(): string | undefined {
    return this.lastChangingTurn;
  }

  hunksIn(uri: string): Hunk[] {
    return this.byUri.get(uri)?.hunks ?? [];
  }

  private update({ uri: reportedUri, path, hunks }: FileChanges): void {
    const uri = normalUri(reportedUri);
    if (hunks.length > 0) this.byUri.set(uri, { uri, path, hunks });
    else this.byUri.delete(uri);

    const turnIds = new Set(hunks.map((hunk) => hunk.turnId));
    const latest = this.recentTurns.findLastIndex((turnId) => turnIds.has(turnId));
    if (latest >= 0) {
      this.recentTurns = this.recentTurns.slice(latest);
      this.lastChangingTurn = this.recentTurns[0];
    }
    this.changed.fire(uri);
  }
}
