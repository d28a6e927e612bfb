import { commands, Uri, window } from "vscode";
import { activeFileEditor, choose, messageOf, selectionOf, withoutLinks } from "../editor";
import type { Effect, Mode } from "../protocol";
import type { Server } from "../server";
import type { Conversation } from "./conversation";
import { COMMAND_START, type Draft, type Input } from "./messages";
import type { ChatView } from "./view";

/** What goes with a message that was not typed in the box. */
const BARE: Input = { text: "", images: [], withContext: false, steer: false };

/** Sends what the user types, as a message or a command, and carries out the effects of commands. */
export class Inputs {
  /** As the webview last said. */
  mode: Mode | undefined;
  private settled: Promise<unknown> | undefined;

  constructor(
    private readonly server: Server,
    private readonly conversation: Conversation,
    private readonly view: ChatView,
  ) {}

  async submit(input: Input): Promise<void> {
    const accepted = this.offer(input);
    this.settled = accepted;
    for (const effect of await accepted) await this.carryOut(effect, BARE);
  }

  /** Waits until the box has let go of what is being sent, which may be this very message. */
  async giveBack(draft: Draft): Promise<void> {
    await this.settled;
    this.view.deliver({ type: "draft", ...draft });
  }

  /** Runs a command for a button, the palette or a picker. */
  async run(command: string): Promise<void> {
    const effects = await this.effectsOf(command);
    for (const effect of effects) await this.carryOut(effect, BARE);
    // Only at the end: a picker closes when the chat takes the focus.
    const endsElsewhere = effects.some(
      ({ type }) => type === "pick" || type === "ask" || type === "open_file",
    );
    if (effects.length > 0 && !endsElsewhere) await this.view.focus();
  }

  private async send(text: string, { images, withContext, steer }: Input): Promise<void> {
    const editor = withContext ? activeFileEditor() : undefined;
    await this.conversation.send(
      { text, mode: this.mode, selection: editor && selectionOf(editor), steer },
      images,
    );
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.view.deliver({ type: "mode", mode });
  }

  async complete(text: string): Promise<void> {
    const completions = await this.server
      .request("emendo/complete", { text, sessionId: this.conversation.sessionId })
      // An error at every key would be noise. Sending the message shows it.
      .catch(() => ({ replaces: "", items: [] }));
    this.view.post({ type: "completions", text, ...completions });
  }

  /** The input stays in the box until the server has accepted it. Returns the effects that are left to do. */
  private async offer(input: Input): Promise<Effect[]> {
    const { text, images } = input;
    try {
      const effects: Effect[] = COMMAND_START.test(text)
        ? await this.effectsOf(text)
        : [{ type: "send", text }];
      // A message can still be refused, so all up to it is done first.
      const sending = effects.splice(0, effects.findLastIndex(({ type }) => type === "send") + 1);
      for (const effect of sending) await this.carryOut(effect, input);
      this.view.post({
        type: "sent",
        text,
        imageUrls: sending.length > 0 ? images.map(({ url }) => url) : [],
      });
      return effects;
    } catch (error) {
      this.view.post({ type: "sendFailed", message: messageOf(error) });
      return [];
    }
  }

  private async effectsOf(text: string): Promise<Effect[]> {
    return (await this.server.request("emendo/command", { text, sessionId: this.conversation.sessionId }))
      .effects;
  }

  private async carryOut(effect: Effect, input: Input): Promise<unknown> {
    switch (effect.type) {
      case "show":
        return this.view.deliver({ type: "show", text: effect.text });
      case "pick": {
        const option = await choose(effect.options, { title: effect.title });
        return option && this.run(option.command);
      }
      case "ask":
        return this.ask(effect);
      case "open_session":
        return this.conversation.open(effect.sessionId);
      case "set_mode":
        return this.setMode(effect.mode);
      case "draft":
        return this.view.deliver({ type: "draft", text: effect.text, images: [] });
      case "send":
        return this.send(effect.text, input);
      case "open_file":
        return commands.executeCommand("vscode.open", Uri.parse(effect.uri));
      case "turn":
        return this.conversation.followTurnOf(effect.sessionId);
    }
  }

  private async ask({ prompt, value, command }: Extract<Effect, { type: "ask" }>): Promise<void> {
    const answer = await window.showInputBox({ prompt: withoutLinks(prompt), value, ignoreFocusOut: true });
    if (!answer?.trim()) return;
    const text = `${command} ${answer}`;
    try {
      await this.run(text);
    } catch (error) {
      this.view.deliver({ type: "draft", text, images: [] });
      this.view.deliver({ type: "sendFailed", message: messageOf(error) });
      await this.view.focus();
    }
  }
}
