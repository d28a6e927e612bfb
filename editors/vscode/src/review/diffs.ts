import { commands, Disposable, EventEmitter, languages, Uri, workspace } from "vscode";
import { batched } from "../batch";
import { showMessage } from "../editor";
import type { FileChanges, HunkFilter, Plan, Sides } from "../protocol";
import type { Server } from "../server";
import { t } from "../text";
import type { Changes } from "./changes";

type Side = keyof Sides;
/** In the query of a document's address. The filter names its file. */
type Query = { side: Side; filter: HunkFilter & { uri: string }; binary?: boolean };

const SCHEME = "emendo-diff";
const REFRESH_MS = 200;

/** Shows hunks of many files in one diff. Each side is the file without those hunks, or with them. */
export class Diffs {
  private readonly outdated = new EventEmitter<Uri>();
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    changes: Changes,
  ) {
    const refresh = () => {
      for (const { uri } of workspace.textDocuments)
        if (uri.scheme === SCHEME && server.running) this.outdated.fire(uri);
    };
    this.subscriptions = Disposable.from(
      changes.onChange(batched(REFRESH_MS, refresh)),
      // A document reads as Markdown, whose long lines wrap.
      workspace.onDidOpenTextDocument((document) => {
        const { uri, languageId } = document;
        if (uri.scheme === SCHEME && languageId !== "markdown" && (JSON.parse(uri.query) as Query).binary)
          void languages.setTextDocumentLanguage(document, "markdown");
      }),
      workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.outdated.event,
        provideTextDocumentContent: ({ query }) => this.textOf(JSON.parse(query)),
      }),
    );
  }

  showPending(): Promise<void> {
    return this.show(t("Emendo's changes"), { pending: true }, t("No change awaits review."));
  }

  showFile({ uri, path }: FileChanges): Promise<void> {
    return this.show(path, { uri, pending: true }, t("No change awaits review."));
  }

  showStep(sessionId: string | undefined, stepId: string, plan: Plan | null): Promise<void> {
    const title = plan?.steps.find(({ id }) => id === stepId)?.title ?? stepId;
    return this.show(t("Step: {0}", title), { sessionId, stepId }, t("This step has changed no file."));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async show(title: string, filter: HunkFilter, ifNone: string): Promise<void> {
    const { files } = await this.server.request("emendo/changes", filter);
    if (files.length === 0) return showMessage(ifNone);
    const rows = files.map(({ uri, binary }) => {
      const file = Uri.parse(uri);
      const address = (side: Side) =>
        file.with({
          scheme: SCHEME,
          query: JSON.stringify({ side, filter: { ...filter, uri }, binary } satisfies Query),
        });
      return [file, address("before"), address("after")];
    });
    await commands.executeCommand("vscode.changes", title, rows);
  }

  private async textOf({ side, filter }: Query): Promise<string> {
    return (await this.server.request("emendo/sides", filter))[side];
  }
}
