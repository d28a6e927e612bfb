import { basename } from "node:path";
import {
  commands,
  Disposable,
  env,
  Uri,
  type Webview,
  type WebviewView,
  type WebviewViewProvider,
  window,
} from "vscode";
import type { Prompts } from "../access/prompts";
import { batched } from "../batch";
import { activeFileEditor, messageOf, reportFailure, selectionOf, toLines } from "../editor";
import type { InlineEdits } from "../inline-edits";
import { splitLines } from "../lines";
import type { FileChanges, Mode } from "../protocol";
import type { Changes } from "../review/changes";
import { type Review, showOutcome } from "../review/review";
import { type Conversation, pushJoined } from "./conversation";
import type { ChangedFile, ChatEvent, FromView, ToView } from "./messages";

type Parts = {
  prompts: Prompts;
  conversation: Conversation;
  changes: Changes;
  review: Review;
  edits: InlineEdits;
};

const FRAME_MS = 40;

/** Feeds the chat's webview, and carries out what is clicked in it. */
export class ChatPanel implements WebviewViewProvider {
  static readonly id = "emendo.panel";

  /** Set while a webview is loaded and listening. */
  private webview: Webview | undefined;
  private view: WebviewView | undefined;
  private unsent: ChatEvent[] = [];
  private focusWhenReady: ToView | undefined;
  private readonly subscriptions: Disposable;

  constructor(
    private readonly extensionUri: Uri,
    private readonly parts: Parts,
  ) {
    const postEventsSoon = batched(FRAME_MS, () => this.postUnsent());
    const postContextSoon = batched(FRAME_MS, () => this.postContext());
    this.subscriptions = Disposable.from(
      parts.conversation.onAppend((event) => {
        pushJoined(this.unsent, event);
        postEventsSoon();
      }),
      parts.conversation.onReplace(() => this.postConversation()),
      parts.prompts.onChange(() => this.announcePrompt()),
      parts.changes.onChange(batched(FRAME_MS, () => this.postFiles())),
      window.onDidChangeActiveTextEditor(postContextSoon),
      window.onDidChangeTextEditorSelection(postContextSoon),
    );
  }

  resolveWebviewView(view: WebviewView): void {
    this.view = view;
    const { webview } = view;
    const dist = Uri.joinPath(this.extensionUri, "dist");
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    webview.onDidReceiveMessage((message: FromView) => reportFailure(() => this.handle(message, webview)));
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
      if (this.webview === webview) this.webview = undefined;
    });
    webview.html = page(webview, dist);
  }

  focus(mode?: Mode): Promise<void> {
    return this.reveal({ type: "focus", mode });
  }

  focusPrompt(): Promise<void> {
    return this.reveal({ type: this.parts.prompts.current ? "focusPrompt" : "focus" });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async reveal(focus: ToView): Promise<void> {
    await commands.executeCommand(`${ChatPanel.id}.focus`);
    if (this.webview) this.post(focus);
    else this.focusWhenReady = focus;
  }

  private announcePrompt(): void {
    const prompt = this.parts.prompts.current;
    this.postUnsent();
    this.post({ type: "prompt", prompt });
    if (!prompt || prompt.calledFor || this.view?.visible) return;
    void window.showWarningMessage("Emendo is waiting for your permission.", "Show").then((chosen) => {
      if (chosen) return this.focusPrompt();
    });
  }

  private handle(message: FromView, webview: Webview): unknown {
    const { prompts, conversation, review, edits } = this.parts;
    switch (message.type) {
      case "ready":
        return this.attach(webview);
      case "send":
        return this.send(message);
      case "stop":
        return conversation.stop();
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

  private attach(webview: Webview): void {
    this.webview = webview;
    this.postConversation();
    this.post({ type: "prompt", prompt: this.parts.prompts.current });
    this.postFiles();
    this.postContext();
    if (this.focusWhenReady) this.post(this.focusWhenReady);
    this.focusWhenReady = undefined;
  }

  private async send({ text, mode, withContext }: Extract<FromView, { type: "send" }>): Promise<void> {
    const editor = withContext ? activeFileEditor() : undefined;
    try {
      await this.parts.conversation.send({ text, mode, selection: editor && selectionOf(editor) });
      this.postUnsent();
      this.post({ type: "sent", text });
    } catch (error) {
      this.post({ type: "sendFailed", message: messageOf(error) });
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
    this.post({ type: "rewindPreview", turnId, preview });
  }

  private async rewind(turnId: string, files: boolean): Promise<void> {
    const rewound = await this.parts.conversation.rewind({ turnId, files });
    showOutcome(rewound);
    this.post({ type: "rewound", text: rewound.text });
    await this.parts.conversation.redraw();
  }

  private postConversation(): void {
    this.unsent = [];
    this.post({ type: "events", events: this.parts.conversation.events, replace: true });
  }

  private postUnsent(): void {
    if (this.unsent.length > 0) this.post({ type: "events", events: this.unsent.splice(0), replace: false });
  }

  private postFiles(): void {
    this.post({ type: "files", files: this.parts.changes.files.map(summarise) });
  }

  private postContext(): void {
    this.post({ type: "context", label: contextLabel() });
  }

  private post(message: ToView): void {
    void this.webview?.postMessage(message);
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

function page(webview: Webview, dist: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(dist, name));
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset("style.css")}">
</head>
<body><script nonce="${nonce}" src="${asset("main.js")}"></script></body>
</html>`;
}
