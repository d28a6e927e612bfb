import { commands, type ExtensionContext, Uri, window } from "vscode";
import { Access } from "./access/access";
import { Prompts } from "./access/prompts";
import { attach } from "./chat/attach";
import { Connection } from "./chat/connection";
import { Conversation } from "./chat/conversation";
import { pickPastChat } from "./chat/history";
import { showIndexing } from "./chat/indexing";
import { Inputs } from "./chat/inputs";
import { Notices } from "./chat/notices";
import { ChatPanel } from "./chat/panel";
import { showPluginButtons } from "./chat/plugin-buttons";
import { Rewinds } from "./chat/rewinds";
import { changeTextSize } from "./chat/text-size";
import { ChatView } from "./chat/view";
import { Voice } from "./chat/voice";
import { reportFailure, requireFileEditor, selectionOf } from "./editor";
import { InlineEdits } from "./inline-edits";
import type { InputParams } from "./protocol";
import { Changes } from "./review/changes";
import { Diffs } from "./review/diffs";
import { HunkView } from "./review/hunk-view";
import { Insets } from "./review/insets";
import { Previews } from "./review/previews";
import { Review } from "./review/review";
import { Server } from "./server";
import { showStatus } from "./status";
import { openWalkthrough } from "./walkthrough";

/** Commands of the palette that only run one of the server's. */
const SLASH_COMMANDS = {
  newChat: "/new",
  rename: "/rename",
  fork: "/fork",
  delete: "/delete",
  export: "/export",
  import: "/import",
  compact: "/compact",
  model: "/model",
  think: "/think",
  agents: "/agents",
  connect: "/connect",
  test: "/test",
  secondOpinion: "/review",
  steps: "/steps",
  tasks: "/tasks",
  commit: "/commit",
  mcp: "/mcp",
  plugins: "/plugins",
  tools: "/tools",
  rules: "/rules",
  skills: "/skills",
  commands: "/commands",
  hooks: "/hooks",
  memory: "/memory",
  buttons: "/buttons",
  usage: "/usage",
  permissions: "/permissions",
  settings: "/settings",
  speak: "/speak",
  help: "/help",
};

/** The same, for the code at the cursor. */
const CODE_COMMANDS = {
  explain: "/explain",
  fix: "/fix",
  writeTests: "/tests",
  document: "/doc",
  implement: "/implement",
};

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = new Server(context);
  const changes = new Changes(server);
  const insets = new Insets();
  const hunks = new HunkView(changes, insets);
  const previews = new Previews(server, insets);
  const diffs = new Diffs(server, changes);
  const review = new Review(server, changes, hunks, diffs);
  const edits = new InlineEdits(server);
  const conversation = new Conversation(server, context.workspaceState);
  const prompts = new Prompts(server);
  const access = new Access(server, conversation, prompts);
  const view = new ChatView(context.extensionUri);
  const inputs = new Inputs(server, conversation, view, diffs);
  const rewinds = new Rewinds(server, conversation, inputs, view);
  const notices = new Notices(conversation, prompts, view);
  const voice = new Voice(server, inputs, view);
  const panel = new ChatPanel(view, {
    server,
    prompts,
    conversation,
    inputs,
    rewinds,
    changes,
    review,
    edits,
  });

  const handlers: Record<string, (...values: never[]) => unknown> = {
    ...Object.fromEntries(
      Object.entries(SLASH_COMMANDS).map(([name, text]) => [name, () => inputs.run(text)]),
    ),
    ...Object.fromEntries(
      Object.entries(CODE_COMMANDS).map(([name, text]) => [
        name,
        () => inputs.run(text, selectionOf(requireFileEditor())),
      ]),
    ),
    command: ({ text, selection }: InputParams) => inputs.run(text, selection),
    walkthrough: () => openWalkthrough(context.extension.id),
    sessions: () => pickPastChat(inputs),
    closeChat: () => conversation.close(),
    find: () => view.focus("find"),
    largerText: () => changeTextSize(1),
    smallerText: () => changeTextSize(-1),
    resetText: () => changeTextSize(),
    chat: () => view.focus(),
    plan: () => {
      inputs.setMode("plan");
      return Promise.all([inputs.chooseMode("plan"), view.focus()]);
    },
    dictate: () => voice.dictate(),
    silence: () => voice.silence(),
    attach: () => attach(view),
    // The Explorer gives the file that was clicked, and then all that are selected.
    addFile: (file: unknown, selected: unknown) =>
      attach(
        view,
        Array.isArray(selected) ? selected : [file instanceof Uri ? file : requireFileEditor().document.uri],
      ),
    edit: () => edits.editSelection(),
    stop: () => Promise.all([conversation.stop(), edits.stop()]),
    stopEdit: () => edits.stop(),
    stopPreview: (thread) => previews.stop(thread),
    apply: (target) => review.hunk("apply", target),
    keep: (target) => review.hunk("keep", target),
    undo: (target) => review.hunk("undo", target),
    revise: async (target) => {
      const forChat = await edits.revise(await review.hunkIdsOf(target));
      if (forChat) await inputs.run(forChat);
    },
    nextChange: () => review.step(1),
    previousChange: () => review.step(-1),
    showDiff: () => diffs.showPending(),
    keepFile: () => review.activeFile("keep"),
    undoFile: () => review.activeFile("undo"),
    keepTurn: () => review.decide("keep", { lastTurn: true }),
    undoTurn: () => review.decide("undo", { lastTurn: true }),
    keepAll: () => review.decide("keep", {}),
    undoAll: () => review.decide("undo", {}),
    redo: () => review.redo().then(() => conversation.redraw()),
    answer: () => notices.focusPrompt(),
    trust: () => access.trust(() => notices.focusPrompt()),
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
    diffs,
    notices,
    voice,
    new Connection(server, inputs, view),
    showIndexing(server, view),
    showPluginButtons(server, view),
    window.registerWebviewViewProvider(ChatView.id, view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`emendo.${name}`, (...values: never[]) =>
        reportFailure(() => handler(...values)),
      ),
    ),
  );
  running = server;
  void reportFailure(() => server.start());
  context.subscriptions.push(showStatus(server, conversation, changes));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
