import { CancellationTokenSource, commands, EventEmitter, StatusBarAlignment, window } from "vscode";
import type { Prompt } from "../chat/messages";
import type { Server } from "../server";

type Answer = (choice: string, text?: string) => Promise<unknown>;
type Open = { prompt: Prompt; answer: Answer; closed: CancellationTokenSource };

/** What waits for the user's answer, from any session. The chat shows one at a time. */
export class Prompts {
  private readonly changed = new EventEmitter<void>();
  readonly onChange = this.changed.event;

  private open: Open[] = [];
  private readonly status = window.createStatusBarItem("waiting", StatusBarAlignment.Left);

  constructor(server: Server) {
    this.status.name = "Emendo Request";
    this.status.text = "$(bell-dot) Emendo is waiting";
    this.status.tooltip = "Answer the request";
    this.status.command = "emendo.answer";
    server.onEvent((event) => {
      if (event.type === "permission_resolved") this.close(({ id }) => id === event.id);
      if (event.type !== "permission_request") return;
      const answer: Answer = (choice, text) =>
        server.request("emendo/answer", { id: event.id, choice, text });
      this.show([...this.open, { prompt: event, answer, closed: new CancellationTokenSource() }]);
    });
    server.onStop(() => this.close(() => true));
  }

  get current(): Prompt | undefined {
    return this.open[0]?.prompt;
  }

  /** Asks something that the user called for, ahead of the server's requests. */
  ask(question: Omit<Prompt, "id">, act: Answer): void {
    this.close(({ calledFor }) => calledFor === true);
    const prompt = { ...question, id: crypto.randomUUID(), calledFor: true };
    const answer: Answer = (choice) => {
      this.close((other) => other === prompt);
      return act(choice);
    };
    this.show([{ prompt, answer, closed: new CancellationTokenSource() }, ...this.open]);
  }

  async answer(id: string, choiceId: string): Promise<void> {
    const open = this.open.find(({ prompt }) => prompt.id === id);
    const choice = open?.prompt.choices.find(({ id }) => id === choiceId);
    if (!open || !choice) return;
    const text =
      choice.prompt &&
      (await window.showInputBox(
        { title: choice.label, placeHolder: choice.prompt, ignoreFocusOut: true },
        open.closed.token,
      ));
    if (!choice.prompt || text?.trim()) await open.answer(choice.id, text);
  }

  dispose(): void {
    this.status.dispose();
  }

  private close(matches: (prompt: Prompt) => boolean): void {
    for (const { prompt, closed } of this.open) if (matches(prompt)) closed.cancel();
    this.show(this.open.filter(({ prompt }) => !matches(prompt)));
  }

  private show(open: Open[]): void {
    const before = this.current;
    this.open = open;
    if (this.current === before) return;
    if (this.current) this.status.show();
    else this.status.hide();
    void commands.executeCommand("setContext", "emendo.waiting", this.current !== undefined);
    this.changed.fire();
  }
}
