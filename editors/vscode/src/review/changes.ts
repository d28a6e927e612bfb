import { EventEmitter } from "vscode";
import { normalUri, reportFailure } from "../editor";
import type { FileChanges } from "../protocol";
import type { Server } from "../server";
import { type Stack, stacksIn } from "./stacks";

/** The hunks that await review, as the server last reported them. */
export class Changes {
  private readonly changed = new EventEmitter<string>();
  /** Fires with the URI of a file whose hunks changed. */
  readonly onChange = this.changed.event;

  private readonly byUri = new Map<string, FileChanges>();

  constructor(server: Server) {
    server.onEvent((event) => {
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

  of(uri: string): FileChanges | undefined {
    return this.byUri.get(uri);
  }

  /** Those that are lines of the file, as a document's are not. */
  hunksIn(uri: string): Stack[] {
    const file = this.of(uri);
    return file && !file.binary ? stacksIn(file) : [];
  }

  private update(file: FileChanges): void {
    const uri = normalUri(file.uri);
    if (file.hunks.length > 0) this.byUri.set(uri, { ...file, uri });
    else this.byUri.delete(uri);
    this.changed.fire(uri);
  }
}
