import { basename } from "node:path";
import { commands, Disposable, env, Uri, window } from "vscode";
import type { Prompts } from "../access/prompts";
import { batched } from "../batch";
import { activeFileEditor, reportFailure, toLines } from "../editor";
import type { InlineEdits } from "../inline-edits";
import { splitLines } from "../lines";
import type { FileChanges } from "../protocol";
import type { Changes } from "../review/changes";
import { type Review, showOutcome } from "../review/review";
import { t } from "../text";
import { attachImages } from "./attach";
import type { Conversation } from "./conversation";
import type { Inputs } from "./inputs";
import type { ChangedFile, ChatEvent, FromView, OtherChat, Prompt } from "./messages";
import { pushJoined } from "./session";
import type { ChatView } from "./view";

type Parts = {
  prompts: Prompts;
  conversation: Conversation;
  inputs: Inputs;
  changes: Changes;
  review: Review;
  edits: InlineEdits;
};

const FRAME_MS = 40;

/** Feeds the chat's webview, and carries out what is clicked in it. */
export class ChatPanel {
  private unsent: ChatEvent[] = [];
  private readonly subscriptions: Disposable;

  constructor(
    private readonly view: ChatView,
    private readonly parts: Parts,
  ) {
    const { conversation, inputs, prompts, changes } = parts;
    const postContextSoon = batched(FRAME_MS, () => this.postContext());
    this.subscriptions = Disposable.from(
      view.onMessage((message) => reportFailure(() => this.handle(message))),
      conversation.onAppend((event) => pushJoined(this.unsent, event)),
      conversation.onChange(batched(FRAME_MS, () => this.postNews())),
      conversation.onReplace(() => this.postConversation()),
      conversation.onResume((mode) => inputs.setMode(mode)),
      conversation.onReturn((draft) => inputs.giveBack(draft)),
      prompts.onChange(() => this.postNews()),
      prompts.onRequest(() => this.announceRequest()),
      changes.onChange(batched(FRAME_MS, () => this.postFiles())),
      window.onDidChangeActiveTextEditor(postContextSoon),
      window.onDidChangeTextEditorSelection(postContextSoon),
    );
  }

  /** Goes to the chat that asks, if the one that is shown does not. */
  async focusPrompt(): Promise<void> {
    const asking = this.prompt ? undefined : this.parts.prompts.all[0]?.sessionId;
    if (asking) await this.parts.conversation.open(asking);
    await this.view.focus(this.prompt ? "focusPrompt" : "focus");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Another chat's request is answered in that chat, where the user can see what led to it. */
  private get prompt(): Prompt | undefined {
    const { prompts, conversation } = this.parts;
    return prompts.all.find(({ sessionId }) => !conversation.others.some(({ id }) => id === sessionId));
  }

  private announceRequest(): void {
    if (this.view.visible) return;
    void window.showWarningMessage(t("Emendo is waiting for your permission."), t("Show")).then((chosen) => {
      if (chosen) return reportFailure(() => this.focusPrompt());
    });
  }

  private handle(message: FromView): unknown {
    const { prompts, conversation, inputs, review, edits } = this.parts;
    switch (message.type) {
      case "ready":
        this.postConversation();
        this.postFiles();
        this.postContext();
        return conversation.resume();
      case "send":
        return inputs.submit(message);
      case "mode":
        inputs.mode = message.mode;
        return;
      case "command":
        return inputs.run(message.text);
      case "complete":
        return inputs.complete(message.text);
      case "stop":
        return conversation.stop();
      case "withdraw":
        return conversation.withdraw(message.id);
      case "openChat":
        return conversation.open(message.id);
      case "attach":
        return attachImages(this.view, message.uris);
      case "answer":
        return prompts.answer(message.id, message.choice);
      case "copy":
        return env.clipboard.writeText(message.code);
      case "apply":
        return edits.applyCode(message.code);
      case "open":
        return this.open(message.uri);
      case "keep":
      case "undo":
        return review.decide(message.type, { uri: message.uri });
      case "previewRewind":
        return this.previewRewind(message.turnId);
      case "rewind":
        return this.rewind(message.turnId, message.files);
    }
  }

  private async open(uri: string): Promise<void> {
    const first = this.parts.changes.hunksIn(uri)[0];
    const lines = first && toLines(first.range);
    await commands.executeCommand("vscode.open", Uri.parse(uri), {
      selection: lines?.with({ end: lines.start }),
    });
  }

  private async previewRewind(turnId: string): Promise<void> {
    const preview = await this.parts.conversation.rewind({ turnId, files: true, preview: true });
    this.view.post({ type: "rewindPreview", turnId, preview });
  }

  private async rewind(turnId: string, files: boolean): Promise<void> {
    const rewound = await this.parts.conversation.rewind({ turnId, files });
    showOutcome(rewound);
    this.view.deliver({ type: "draft", text: rewound.text, images: [] });
    this.view.post({ type: "focus" });
    await this.parts.conversation.redraw();
  }

  private postConversation(): void {
    this.unsent = [];
    this.view.post({ type: "events", events: this.parts.conversation.current.events, replace: true });
    this.postNews();
  }

  private postNews(): void {
    const { conversation, prompts } = this.parts;
    const { status, title } = conversation.current;
    const others = conversation.others.map(({ id = "", title, running, outcome = "done" }): OtherChat => {
      const asking = prompts.all.some(({ sessionId }) => sessionId === id);
      return { id, title, state: asking ? "asking" : running ? "running" : outcome };
    });
    if (this.unsent.length > 0)
      this.view.post({ type: "events", events: this.unsent.splice(0), replace: false });
    this.view.post({ type: "status", status: { ...status, title }, others });
    this.view.post({ type: "prompt", prompt: this.prompt });
  }

  private postFiles(): void {
    this.view.post({ type: "files", files: this.parts.changes.files.map(summarise) });
  }

  private postContext(): void {
    this.view.post({ type: "context", label: contextLabel() });
  }
}

function summarise({ uri, path, hunks }: FileChanges): ChangedFile {
  const count = (side: "oldText" | "newText") =>
    hunks.reduce((sum, hunk) => sum + splitLines(hunk[side]).length, 0);
  return { uri, path, added: count("newText"), removed: count("oldText") };
}

function contextLabel(): string | undefined {
  const editor = activeFileEditor();
  if (!editor) return undefined;
  const name = basename(editor.document.fileName);
  if (editor.selection.isEmpty) return name;
  const { start, end } = toLines(editor.selection);
  return start.line === end.line ? `${name}:${start.line + 1}` : `${name}:${start.line + 1}-${end.line + 1}`;
}
