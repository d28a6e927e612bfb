import { basename } from "node:path";
import { commands, Disposable, env, Uri, window, workspace } from "vscode";
import type { Prompts } from "../access/prompts";
import { batched } from "../batch";
import { activeFileEditor, insertAtCursor, reportFailure, reveal, toLines, toRange } from "../editor";
import type { InlineEdits } from "../inline-edits";
import type { Changes } from "../review/changes";
import type { Review } from "../review/review";
import type { Server } from "../server";
import { attach, workspaceImage } from "./attach";
import type { Conversation } from "./conversation";
import type { Inputs } from "./inputs";
import type { ChatEvent, FromView, Tab } from "./messages";
import type { Rewinds } from "./rewinds";
import { pushJoined } from "./session";
import { textSize } from "./text-size";
import type { ChatView } from "./view";

type Parts = {
  server: Server;
  prompts: Prompts;
  conversation: Conversation;
  inputs: Inputs;
  rewinds: Rewinds;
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
    const postNewsSoon = batched(FRAME_MS, () => {
      this.postNews();
      conversation.tabs.save();
    });
    this.subscriptions = Disposable.from(
      view.onMessage((message) => reportFailure(() => this.handle(message))),
      conversation.onAppend((event) => pushJoined(this.unsent, event)),
      conversation.onChange(postNewsSoon),
      conversation.onReplace(() => this.postConversation()),
      conversation.onResume((mode) => inputs.setMode(mode)),
      conversation.onReturn((draft) => inputs.giveBack(draft)),
      // No event says that a session is gone.
      inputs.onCommand((name) => name === "delete" && conversation.prune()),
      prompts.onChange(() => this.postNews()),
      changes.onChange(batched(FRAME_MS, () => this.postFiles())),
      window.onDidChangeActiveTextEditor(postContextSoon),
      window.onDidChangeTextEditorSelection(postContextSoon),
      workspace.onDidChangeConfiguration(() => this.postTextSize()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private handle(message: FromView): unknown {
    const { prompts, conversation, inputs, rewinds, review, edits } = this.parts;
    switch (message.type) {
      case "ready":
        this.postTextSize();
        this.postConversation();
        this.postFiles();
        this.postContext();
        return conversation.resume();
      case "send":
        return inputs.submit(message, message.steer);
      case "options":
        inputs.options = message;
        return;
      case "chooseMode":
        return inputs.chooseMode(message.mode);
      case "command":
        return inputs.run(message.text);
      case "complete":
        return inputs.complete(message.text);
      case "stop":
        return conversation.stop();
      case "dictate":
      case "silence":
      case "showDiff":
      case "walkthrough":
        return commands.executeCommand(`emendo.${message.type}`);
      case "withdraw":
        return conversation.withdraw(message.id);
      case "openChat":
        return conversation.open(message.id);
      case "closeChat":
        return conversation.close(message.id);
      case "attach":
        return attach(
          this.view,
          message.uris?.map((uri) => Uri.parse(uri)),
        );
      case "answer":
        return prompts.answer(message.id, message.choice);
      case "copy":
        return env.clipboard.writeText(message.code);
      case "insert":
        return insertAtCursor(message.code);
      case "apply":
        return edits.applyCode(message.code);
      case "open":
        return review.openFile(message.uri);
      case "reveal":
        return reveal(message.location.uri, toRange(message.location.range).start);
      case "keep":
      case "undo":
        return review.decide(message.type, { uri: message.uri });
      case "previewRewind":
        return rewinds.propose(message);
      case "rewind":
        return rewinds.rewind(message, message.files);
      case "query":
        return this.answer(message);
    }
  }

  private async answer({ id, kind, text }: Extract<FromView, { type: "query" }>): Promise<void> {
    const links = () =>
      this.parts.server.request("emendo/links", { text }).then(
        ({ links }) => links,
        // The reply reads as well without them.
        () => [],
      );
    this.view.post({
      type: "answered",
      id,
      value: await (kind === "image" ? workspaceImage(text) : links()),
    });
  }

  private postConversation(): void {
    this.unsent = [];
    this.view.post({ type: "events", events: this.parts.conversation.current.events, replace: true });
    this.postNews();
  }

  private postNews(): void {
    const { conversation, prompts } = this.parts;
    const tabs = conversation.tabs.all.map((session): Tab => {
      const { id, title, busy, outcome } = session;
      const current = session === conversation.current;
      const asking = id && prompts.all.some(({ sessionId }) => sessionId === id);
      return {
        id,
        title,
        current,
        state: asking ? "asking" : busy ? "running" : current ? undefined : outcome,
      };
    });
    if (this.unsent.length > 0)
      this.view.post({ type: "events", events: this.unsent.splice(0), replace: false });
    this.view.update({ type: "status", status: conversation.current.status });
    this.view.update({ type: "tabs", tabs });
    // Another chat's request is answered in that chat, where the user can see what led to it.
    const prompt = prompts.all.find(({ sessionId }) => !conversation.isElsewhere(sessionId));
    this.view.update({ type: "prompt", prompt });
  }

  private postFiles(): void {
    const files = this.parts.changes.files.map(({ uri, path, added, removed }) => ({
      uri,
      path,
      added,
      removed,
    }));
    this.view.update({ type: "files", files });
  }

  private postContext(): void {
    this.view.update({ type: "context", label: contextLabel() });
  }

  private postTextSize(): void {
    this.view.update({ type: "fontSize", size: textSize() });
  }
}

function contextLabel(): string | undefined {
  const editor = activeFileEditor();
  if (!editor) return undefined;
  const name = basename(editor.document.fileName);
  if (editor.selection.isEmpty) return name;
  const { start, end } = toLines(editor.selection);
  return start.line === end.line ? `${name}:${start.line + 1}` : `${name}:${start.line + 1}-${end.line + 1}`;
}
