import { commands, Disposable, ProgressLocation, window } from "vscode";
import { reportFailure, withoutLinks } from "../editor";
import type { Event } from "../protocol";
import type { Server } from "../server";
import type { Inputs } from "./inputs";
import type { ChatView } from "./view";

/** What surrounds the server's `/connect` wizard: whether a model is ready, and the progress of a long step. */
export class Connection {
  private step: { report: (message: string) => void; end: () => void } | undefined;
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    inputs: Inputs,
    private readonly view: ChatView,
  ) {
    this.subscriptions = Disposable.from(
      view.onMessage(({ type }) => type === "ready" && this.check()),
      inputs.onCommand((name) => (name === "connect" || name === "model") && this.check()),
      server.onEvent((event) => event.type === "progress" && event.id === "connect" && this.show(event)),
      server.onStop(() => this.step?.end()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async check(): Promise<void> {
    const model = (await this.server.request("emendo/model", {}).catch(() => undefined))?.model;
    const connected = model !== undefined;
    this.view.update({ type: "connected", connected, model });
    await commands.executeCommand("setContext", "emendo.connected", connected);
  }

  private show({ text, percent }: Extract<Event, { type: "progress" }>): void {
    if (percent === 100) this.step?.end();
    else if (!this.step) this.begin();
    this.step?.report(withoutLinks(percent === null ? text : `${text} ${Math.floor(percent)}%`));
  }

  private begin(): void {
    const options = { location: ProgressLocation.Notification, title: "Emendo", cancellable: true };
    void window.withProgress(options, (progress, token) => {
      const cancel = () => this.server.request("emendo/command", { text: "/connect cancel" });
      token.onCancellationRequested(() => reportFailure(cancel));
      return new Promise<void>((resolve) => {
        const end = () => {
          this.step = undefined;
          resolve();
        };
        this.step = { report: (message) => progress.report({ message }), end };
      });
    });
  }
}
