import { commands, StatusBarAlignment, window } from "vscode";
import { requireFileEditor, selectionOf, showError, showMessage } from "./editor";
import type { Event, ForChat, Reviewed, TurnStarted } from "./protocol";
import { SERVER_STOPPED, type Server } from "./server";
import { t } from "./text";

/** Inline edits and applied code blocks. Each has its own session, so it can run beside the chat. */
export class InlineEdits {
  private readonly running = new Set<string>();
  /** A chat's command can start an edit too. One is ours if it starts during our request, or is its answer. */
  private readonly requested = new Set<string>();
  private requests = 0;
  private readonly status = window.createStatusBarItem("editing", StatusBarAlignment.Left);
  /** Offered again until an edit succeeds, so that a failure does not lose it. */
  private instruction = "";

  constructor(private readonly server: Server) {
    this.status.name = "Emendo";
    this.status.text = `$(loading~spin) ${t("Emendo is editing")}`;
    this.status.tooltip = t("Stop the edit");
    this.status.command = "emendo.stopEdit";
    server.onEvent((event) => this.follow(event));
    server.onStop(() => {
      if (this.running.size > 0) showError(SERVER_STOPPED);
      this.running.clear();
      this.showStatus();
    });
  }

  async editSelection(): Promise<void> {
    const editor = requireFileEditor();
    const instruction = await this.ask(t("Edit with Emendo"));
    if (!instruction) return;
    // The selection is read only now, because it moves with edits that land while the box is open.
    await this.start(this.server.request("emendo/edit", { ...selectionOf(editor), instruction }));
  }

  /** Returns the command for the chat, if the server hands the work to that. */
  async revise(hunkIds: string[]): Promise<string | undefined> {
    const instruction = hunkIds.length > 0 && (await this.ask(t("Revise this change")));
    if (!instruction) return undefined;
    const answer = await this.start(this.server.request("emendo/revise", { hunkIds, instruction }));
    return "command" in answer ? answer.command : undefined;
  }

  async applyCode(code: string): Promise<void> {
    const uri = requireFileEditor().document.uri.toString();
    await this.start(this.server.request("emendo/apply", { code, uri }));
  }

  async stop(): Promise<void> {
    await Promise.all(
      [...this.running].map((sessionId) => this.server.request("emendo/cancel", { sessionId })),
    );
  }

  dispose(): void {
    this.status.dispose();
  }

  private async start<T extends Reviewed | TurnStarted | ForChat>(request: Promise<T>): Promise<T> {
    this.requests++;
    try {
      const answer = await request;
      if ("sessionId" in answer) this.requested.add(answer.sessionId);
      return answer;
    } finally {
      this.requests--;
    }
  }

  private async ask(title: string): Promise<string | undefined> {
    const instruction = await window.showInputBox({
      title,
      placeHolder: t("What should change?"),
      value: this.instruction,
    });
    if (!instruction?.trim()) return undefined;
    this.instruction = instruction;
    return instruction;
  }

  private follow(event: Event): void {
    const isOurs = this.requests > 0 || this.requested.has(event.sessionId);
    if (event.type === "turn_started" && event.kind === "edit" && isOurs) {
      this.running.add(event.sessionId);
      this.showStatus();
    }
    if (!this.running.has(event.sessionId)) return;
    switch (event.type) {
      case "notice":
        showMessage(event.text);
        break;
      case "assistant_done":
      case "assistant_error":
        if (event.type === "assistant_error") showError(event.message);
        else if (event.stopReason === "end") this.instruction = "";
        this.running.delete(event.sessionId);
        this.showStatus();
    }
  }

  private showStatus(): void {
    const editing = this.running.size > 0;
    if (editing) this.status.show();
    else this.status.hide();
    void commands.executeCommand("setContext", "emendo.editing", editing);
  }
}
