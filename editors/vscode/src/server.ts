import { mkdirSync } from "node:fs";
import { EventEmitter, type ExtensionContext, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { reportFailure } from "./editor";
import { lookup } from "./knowledge/lookup";
import { Problems } from "./knowledge/problems";
import { refactor } from "./knowledge/refactor";
import { Terminals } from "./knowledge/terminals";
import { findProgram } from "./program";
import type * as protocol from "./protocol";
import { t } from "./text";

type Library = typeof import("./client");
type Method = protocol.Request["method"];
type Params<M extends Method> = Extract<protocol.Request, { method: M }>["params"];
type Answers = {
  "emendo/chat": protocol.TurnStarted;
  "emendo/edit": protocol.TurnStarted;
  "emendo/revise": protocol.TurnStarted | protocol.ForChat;
  "emendo/changes": protocol.Changes;
  "emendo/sides": protocol.Sides;
  "emendo/apply": protocol.Reviewed | protocol.TurnStarted;
  "emendo/keep": protocol.Reviewed;
  "emendo/undo": protocol.Reviewed;
  "emendo/redo": protocol.Reviewed;
  "emendo/history": protocol.History;
  "emendo/rewind": protocol.Rewound;
  "emendo/answer": null;
  "emendo/cancel": null;
  "emendo/withdraw": null;
  "emendo/command": protocol.Effects;
  "emendo/complete": protocol.Completions;
  "emendo/links": protocol.Links;
  "emendo/buttons": protocol.Buttons;
  "emendo/model": protocol.ReadyModel;
  "emendo/trust": protocol.Trust;
  "emendo/keys": protocol.Items;
};

export const SERVER_STOPPED = t("The server stopped before this was finished.");

/** Runs `emendo lsp`. The language client restarts it when it dies, unless it keeps dying. */
export class Server {
  private readonly events = new EventEmitter<protocol.Event>();
  private readonly started = new EventEmitter<void>();
  private readonly stopped = new EventEmitter<void>();
  readonly onEvent = this.events.event;
  readonly onStart = this.started.event;
  /** No further event will come for any turn or preview that was under way. */
  readonly onStop = this.stopped.event;

  private readonly log = window.createOutputChannel("Emendo", { log: true });
  private readonly settingWatcher = workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("emendo.serverPath")) void reportFailure(() => this.restart());
  });
  private readonly problems = new Problems();
  private readonly terminals = new Terminals();
  private client: LanguageClient | undefined;
  private library: Library | undefined;

  constructor(private readonly context: ExtensionContext) {}

  get running(): boolean {
    // The first start is under way while the library loads.
    return !this.library || this.client?.needsStop() === true;
  }

  async request<M extends keyof Answers>(method: M, params: Params<M>): Promise<Answers[M]> {
    return (await this.start()).sendRequest(method, params);
  }

  /** Does nothing if the server runs. Otherwise looks for the program again: it may be installed by now. */
  async start(): Promise<LanguageClient> {
    const isFirst = !this.library;
    this.library ??= await import("./client");
    try {
      if (!this.client?.needsStop()) this.client = this.createClient(this.library);
      const client = this.client;
      await client.start();
      return client;
    } catch (error) {
      // It has counted as running until now.
      if (isFirst) this.stopped.fire();
      throw error;
    }
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      // A client cannot be stopped while it starts.
      if (client?.needsStop()) await client.start();
      await client?.stop();
    } catch {
      // The client has logged the failure, and kills a server that does not answer.
    }
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  dispose(): void {
    this.settingWatcher.dispose();
    this.problems.dispose();
    this.terminals.dispose();
    this.log.dispose();
  }

  /** With no folder open, the workspace would be wherever VS Code was started, so it gets an empty one. */
  private folder(): string {
    const open = workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file");
    const folder = (open?.uri ?? this.context.globalStorageUri).fsPath;
    if (!open) mkdirSync(folder, { recursive: true });
    return folder;
  }

  private createClient(library: Library): LanguageClient {
    const { Client, RevealOutputChannelOn, State, applyEdit, reload, save, withoutKeys } = library;
    const configured = workspace.getConfiguration("emendo").get("serverPath", "");
    const client = new Client(
      "emendo",
      "Emendo",
      {
        command: findProgram(configured, this.context.extensionPath),
        args: ["lsp"],
        options: { cwd: this.folder() },
      },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        traceOutputChannel: withoutKeys(this.log),
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          workspace: { handleApplyEdit: applyEdit },
          handleDiagnostics: (uri, findings, next) => {
            this.problems.expectOwn(uri);
            next(uri, findings);
          },
        },
      },
    );
    client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        const { version } = this.context.extension.packageJSON;
        const trustsFolder = workspace.isTrusted;
        capabilities.experimental = {
          emendo: { editor: "vscode", version, mentions: ["terminal"], trustsFolder },
        };
      },
      initialize: () => this.started.fire(),
      getState: () => ({ kind: "static" }),
      clear: () => {},
    });
    client.onNotification("emendo/event", (event: protocol.Event) => this.events.fire(event));
    client.onRequest("emendo/save", save);
    client.onRequest("emendo/diagnostics", (params: protocol.DiagnosticsParams) =>
      this.problems.list(params),
    );
    client.onRequest("emendo/lookup", lookup);
    client.onRequest("emendo/refactor", refactor);
    client.onRequest("emendo/mention", (): protocol.Mentioned => ({ text: this.terminals.text }));
    client.onRequest("emendo/reload", (params: protocol.DocumentParams) => reload(params, client));
    client.onDidChangeState(({ oldState }) => {
      if (oldState === State.Running) this.stopped.fire();
    });
    return client;
  }
}
