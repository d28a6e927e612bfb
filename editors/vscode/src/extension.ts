import { commands, type ExtensionContext, window } from "vscode";
import { Access } from "./access/access";
import { Prompts } from "./access/prompts";
import { attachImages } from "./chat/attach";
import { Conversation } from "./chat/conversation";
import { Inputs } from "./chat/inputs";
import { ChatPanel } from "./chat/panel";
import { ChatView } from "./chat/view";
import { reportFailure } from "./editor";
import { InlineEdits } from "./inline-edits";
import { Changes } from "./review/changes";
import { HunkView } from "./review/hunk-view";
import { Insets } from "./review/insets";
import { Previews } from "./review/previews";
import { Review } from "./review/review";
import { Server } from "./server";

/** Commands of the palette that only run one of the server's. */
const SLASH_COMMANDS = {
  newChat: "/new",
  sessions: "/sessions",
  rename: "/rename",
  fork: "/fork",
  delete: "/delete",
  export: "/export",
  import: "/import",
  compact: "/compact",
  model: "/model",
  think: "/think",
  test: "/test",
  usage: "/usage",
  permissions: "/permissions",
  settings: "/settings",
  help: "/help",
};

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = new Server(context.extensionPath);
  const changes = new Changes(server);
  const insets = new Insets();
  const hunks = new HunkView(changes, insets);
  const previews = new Previews(server, insets);
  const review = new Review(server, hunks);
  const edits = new InlineEdits(server);
  const conversation = new Conversation(server, context.workspaceState);
  const prompts = new Prompts(server);
  const access = new Access(server, conversation, prompts);
  const view = new ChatView(context.extensionUri);
  const inputs = new Inputs(server, conversation, view);
  const panel = new ChatPanel(view, { prompts, conversation, inputs, changes, review, edits });

  const handlers: Record<string, (argument: never) => unknown> = {
    ...Object.fromEntries(
      Object.entries(SLASH_COMMANDS).map(([name, text]) => [name, () => inputs.run(text)]),
    ),
    chat: () => view.focus(),
    plan: () => {
      inputs.setMode("plan");
      return view.focus();
    },
    attach: () => attachImages(view),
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
    window.registerWebviewViewProvider(ChatView.id, view, {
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
