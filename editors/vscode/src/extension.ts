import { commands, type ExtensionContext, window } from "vscode";
import { Access } from "./access/access";
import { Prompts } from "./access/prompts";
import { Conversation } from "./chat/conversation";
import { ChatPanel } from "./chat/panel";
import { reportFailure } from "./editor";
import { InlineEdits } from "./inline-edits";
import { Changes } from "./review/changes";
import { HunkView } from "./review/hunk-view";
import { Insets } from "./review/insets";
import { Previews } from "./review/previews";
import { Review } from "./review/review";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = new Server(context.extensionPath);
  const changes = new Changes(server);
  const insets = new Insets();
  const hunks = new HunkView(changes, insets);
  const previews = new Previews(server, insets);
  const review = new Review(server, hunks);
  const edits = new InlineEdits(server);
  const conversation = new Conversation(server);
  const prompts = new Prompts(server);
  const access = new Access(server, conversation, prompts);
  const panel = new ChatPanel(context.extensionUri, { prompts, conversation, changes, review, edits });

  const handlers: Record<string, (argument: never) => unknown> = {
    chat: () => panel.focus(),
    plan: () => panel.focus("plan"),
    newChat: () => Promise.all([conversation.clear(), panel.focus()]),
    edit: () => edits.editSelection(),
    stop: () => Promise.all([conversation.stop(), edits.stop()]),
    stopEdit: () => edits.stop(),
    stopPreview: (thread) => previews.stop(thread),
    apply: (target) => review.hunk("apply", target),
    keep: (target) => review.hunk("keep", target),
    undo: (target) => review.hunk("undo", target),
    keepFile: () => review.activeFile("keep"),
    undoFile: () => review.activeFile("undo"),
    keepTurn: () => review.decide("keep", { lastTurn: true }),
    undoTurn: () => review.decide("undo", { lastTurn: true }),
    keepAll: () => review.decide("keep", {}),
    undoAll: () => review.decide("undo", {}),
    redo: () => review.redo().then(() => conversation.redraw()),
    answer: () => panel.focusPrompt(),
    permissions: () => access.permissions(),
    trust: () => access.trust(() => panel.focusPrompt()),
    setKey: () => access.setKey(),
    restart: () => server.restart(),
  };

  context.subscriptions.push(
    server,
    insets,
    hunks,
    previews,
    edits,
    prompts,
    access,
    panel,
    window.registerWebviewViewProvider(ChatPanel.id, panel, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`emendo.${name}`, (argument: never) => reportFailure(() => handler(argument))),
    ),
  );
  running = server;
  void reportFailure(() => server.start());
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
