import { commands, EventEmitter, Uri, window } from "vscode";
import { activeFileEditor, choose, messageOf, selectionOf, withoutLinks } from "../editor";
import type { Effect, Mode, Selection } from "../protocol";
import type { Diffs } from "../review/diffs";
import type { Server } from "../server";
import { callBack, watchingUser } from "./attention";
import type { Conversation } from "./conversation";
import { COMMAND_START, type Draft } from "./messages";
import { imagesOf } from "./session";
import type { ChatView } from "./view";

/** What goes with a message, besides its text. */
type Extras = Pick<Draft, "images"> & { selection?: Selection; steer?: boolean };

/** What a command has left to do, and whether the user turned to something else while it ran. */
type Answer = { effects: Effect[]; isAway: boolean };

/** After these the user is somewhere else, and a picker would close if the chat took the focus. */
function leavesChat({ type }: Effect): boolean {
  return type === "pick" || type === "ask" || type === "open_file" || type === "show_step";
}

/** Sends what the user types, as a message or a command, and carries out the effects of commands. */
export class Inputs {
  private readonly ran = new EventEmitter<string>();
  /** Fires with the name of a command that the server has run. */
  readonly onCommand = this.ran.event;

  /** As the webview last said. */
  options: { mode?: Mode; withContext: boolean } = { withContext: true };
  private settled: Promise<unknown> | undefined;

  constructor(
    private readonly server: Server,
    private readonly conversation: Conversation,
    private readonly view: ChatView,
    private readonly diffs: Diffs,
  ) {}

  async submit({ text, images }: Draft, steer: boolean): Promise<void> {
    const { selection } = this;
    const accepted = this.offer(text, { images, selection, steer });
    this.settled = accepted;
    await this.carryOutAll(await accepted, { images: [], selection });
  }

  /** Waits until the box has let go of what is being sent, which may be this very message. */
  async giveBack(draft: Draft): Promise<void> {
    await this.settled;
    this.view.deliver({ type: "draft", ...draft });
  }

  /** Runs a command for a button, a code action, the palette or a picker. */
  async run(command: string, selection = this.selection): Promise<void> {
    await this.follow(await this.answerTo(command, selection), selection);
  }

  setMode(mode: Mode): void {
    this.options = { ...this.options, mode };
    this.view.deliver({ type: "mode", mode });
  }

  /** The server is told at once, as a background task can start a turn before the next message. */
  async chooseMode(mode: Mode): Promise<void> {
    const { sessionId } = this.conversation;
    if (sessionId) await this.server.request("emendo/command", { text: `/${mode}`, sessionId, mode });
  }

  async complete(text: string): Promise<void> {
    const completions = await this.server
      .request("emendo/complete", { text, sessionId: this.conversation.sessionId })
      // An error at every key would be noise. Sending the message shows it.
      .catch(() => ({ replaces: "", items: [] }));
    this.view.post({ type: "completions", text, ...completions });
  }

  async answerTo(text: string, selection?: Selection): Promise<Answer> {
    const params = { text, sessionId: this.conversation.sessionId, selection, mode: this.options.mode };
    const answer = this.view.whileBusy(this.server.request("emendo/command", params));
    const [{ effects }, isAway] = await watchingUser(answer);
    this.ran.fire(/\w+/.exec(text.normalize("NFKC"))?.[0].toLowerCase() ?? "");
    return { effects, isAway };
  }

  /** After a command, unless the user has turned to something else. */
  returnToChat({ isAway }: Answer): Promise<void> {
    return isAway ? this.view.reveal() : this.view.focus();
  }

  private get selection(): Selection | undefined {
    const editor = activeFileEditor();
    return editor && this.options.withContext ? selectionOf(editor) : undefined;
  }

  /** The input stays in the box until the server has accepted it. Returns the effects that are left to do. */
  private async offer(text: string, extras: Extras): Promise<Answer> {
    try {
      const { effects, isAway }: Answer = COMMAND_START.test(text)
        ? await this.answerTo(text, extras.selection)
        : { effects: [{ type: "send", text }], isAway: false };
      // A message can still be refused, so all up to it is done first.
      const sending = effects.splice(0, effects.findLastIndex(({ type }) => type === "send") + 1);
      await this.carryOutAll({ effects: sending, isAway }, extras);
      this.view.post({
        type: "sent",
        text,
        imageUrls: sending.length > 0 ? extras.images.map(({ url }) => url) : [],
      });
      return { effects, isAway };
    } catch (error) {
      this.view.post({ type: "sendFailed", message: messageOf(error) });
      return { effects: [], isAway: false };
    }
  }

  private async follow(answer: Answer, selection?: Selection): Promise<void> {
    await this.carryOutAll(answer, { images: [], selection });
    if (answer.effects.length > 0 && !answer.effects.some(leavesChat)) await this.returnToChat(answer);
  }

  private async carryOutAll({ effects, isAway }: Answer, extras: Extras): Promise<void> {
    for (const effect of effects)
      if (!isAway || !leavesChat(effect) || (await callBack())) await this.carryOut(effect, extras);
  }

  private async carryOut(effect: Effect, { images, selection, steer }: Extras): Promise<unknown> {
    const { conversation, view } = this;
    switch (effect.type) {
      case "show":
        view.deliver({ type: "show", text: effect.text });
        return view.reveal();
      case "pick": {
        // Setting up a model sends the user to other windows, for an address or a key.
        const ignoreFocusOut = effect.options.every(({ command }) => command.startsWith("/connect"));
        const option = await choose(effect.options, { title: effect.title, ignoreFocusOut });
        return option && this.run(option.command, selection);
      }
      case "ask":
        return this.ask(effect, selection);
      case "open_session":
        return conversation.open(effect.sessionId);
      case "set_mode":
        return this.setMode(effect.mode);
      case "draft":
        return view.deliver({ type: "draft", text: effect.text, images: imagesOf(effect) });
      case "send":
        return conversation.send({ text: effect.text, mode: this.options.mode, selection, steer }, [
          ...imagesOf(effect),
          ...images,
        ]);
      case "open_file":
        return commands.executeCommand("vscode.open", Uri.parse(effect.uri));
      case "show_step":
        return this.diffs.showStep(conversation.sessionId, effect.stepId, conversation.current.status.plan);
      case "turn":
        return conversation.followTurnOf(effect.sessionId);
    }
  }

  /** An answer that is refused is asked for again, with the reason. So a key never reaches the message box. */
  private async ask(
    effect: Extract<Effect, { type: "ask" }>,
    selection?: Selection,
    refusal?: string,
  ): Promise<void> {
    const { prompt, value, command, secret } = effect;
    const answer = await window.showInputBox({
      title: refusal && prompt,
      prompt: withoutLinks(refusal ?? prompt),
      value,
      password: secret,
      ignoreFocusOut: true,
    });
    if (answer === undefined) return;
    await this.answerTo(`${command} ${answer}`, selection).then(
      (next) => this.follow(next, selection),
      (error) => this.ask({ ...effect, value: answer }, selection, messageOf(error)),
    );
  }
}
