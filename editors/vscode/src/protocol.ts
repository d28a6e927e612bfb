// Generated from server/protocol. Do not edit.

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * As in LSP: zero-based, with `character` in UTF-16 code units.
 */
export type Position = { line: number, character: number, };

export type Range = { start: Position, end: Position, };

export type Selection = { uri: string, range: Range, };

export type HunkState = "proposed" | "applied" | "kept" | "undone";

/**
 * A run of whole lines that Emendo changed, or proposes to.
 */
export type Hunk = { id: string, state: HunkState, 
/**
 * Where the hunk is now: `newText` if it is applied or kept, else `oldText`.
 */
range: Range, oldText: string, newText: string, sessionId: string, turnId: string, 
/**
 * The step of a plan that made it.
 */
stepId?: string, 
/**
 * The user or a later hunk has rewritten these lines, so it cannot be applied or undone alone.
 */
conflict: boolean, 
/**
 * For an open file, if marking them helps.
 */
words?: ChangedWords, 
/**
 * In an open file, on the latest of some applied hunks that rewrite one another.
 */
stack?: HunkStack, };

export type FileChanges = { uri: string, 
/**
 * The name to show: relative to the workspace where possible.
 */
path: string, 
/**
 * The buffer version that the ranges refer to, if the file is open.
 */
version?: number, 
/**
 * The file is not text. A hunk is then all of it, and its texts are what the document says, not its bytes.
 */
binary?: boolean, 
/**
 * In file order.
 */
hunks: Array<Hunk>, 
/**
 * Lines, in all the hunks. For a document, those in which its text differs; for a picture, none.
 */
added: number, removed: number, 
/**
 * The hunks as a unified diff, without a header. Left out of `changes_updated`.
 */
diff?: string, };

/**
 * The parameters of `emendo/save` and `emendo/reload`.
 */
export type DocumentParams = { uri: string, 
/**
 * Save only if the buffer is still at this version.
 */
version?: number, };

/**
 * The answer to `emendo/save`, given once formatters have run and their changes have been sent.
 */
export type Saved = { saved: boolean, };

/**
 * The parameters of `emendo/diagnostics`.
 */
export type DiagnosticsParams = { 
/**
 * Files that have just changed. Load them, and wait until the other language servers have looked at them.
 */
changed: Array<string>, 
/**
 * The longest that may take.
 */
waitMs: number, };

/**
 * What the editor's other language servers report now, in any file.
 */
export type Diagnostics = { errors: Array<Diagnostic>, warnings: Array<Diagnostic>, 
/**
 * Those of `changed` that a language server looks after.
 */
checked: Array<string>, };

export type Diagnostic = { uri: string, 
/**
 * Counted from 0.
 */
line: number, message: string, };

/**
 * An LSP text edit in `workspace/applyEdit`, with the text that its range must still hold.
 */
export type GuardedEdit = { range: Range, newText: string, expectedText: string, };

/**
 * Every request, tagged with its method name.
 */
export type Request = { "method": "emendo/chat", "params": ChatParams } | { "method": "emendo/plan", "params": ChatParams } | { "method": "emendo/runPlan", "params": RunPlanParams } | { "method": "emendo/edit", "params": EditParams } | { "method": "emendo/revise", "params": ReviseParams } | { "method": "emendo/changes", "params": HunkFilter } | { "method": "emendo/sides", "params": HunkFilter } | { "method": "emendo/apply", "params": ApplyParams } | { "method": "emendo/keep", "params": HunkFilter } | { "method": "emendo/undo", "params": HunkFilter } | { "method": "emendo/redo", "params": RedoParams } | { "method": "emendo/history", "params": HistoryParams } | { "method": "emendo/sessions", "params": SessionsParams } | { "method": "emendo/tools", "params": ToolsParams } | { "method": "emendo/stats", "params": StatsParams } | { "method": "emendo/rewind", "params": RewindParams } | { "method": "emendo/answer", "params": AnswerParams } | { "method": "emendo/cancel", "params": SessionParams } | { "method": "emendo/permissions", "params": PermissionsParams } | { "method": "emendo/trust", "params": TrustParams } | { "method": "emendo/keys", "params": KeysParams } | { "method": "emendo/withdraw", "params": WithdrawParams } | { "method": "emendo/command", "params": InputParams } | { "method": "emendo/complete", "params": InputParams } | { "method": "emendo/links", "params": LinksParams } | { "method": "emendo/buttons", "params": ButtonsParams } | { "method": "emendo/model", "params": ModelParams };

export type Mode = "ask" | "plan" | "agent";

/**
 * Whether the user reviews a hunk before or after it reaches the file.
 */
export type Review = "before" | "after";

export type ChatParams = { text: string, 
/**
 * Left out to start a new session.
 */
sessionId?: string, mode?: Mode, review?: Review, 
/**
 * Code to talk about. An empty range only names the file.
 */
selection?: Selection, images?: Array<Attachment>, 
/**
 * If the session is working, join that turn at its next request instead of waiting for its end.
 */
steer?: boolean, };

/**
 * An inline edit. The range grows to whole lines; an empty one means the definition around it.
 */
export type EditParams = { uri: string, range: Range, instruction: string, sessionId?: string, review?: Review, };

/**
 * Chooses hunks. Each field that is given narrows the choice, so an unknown one is refused.
 */
export type HunkFilter = { sessionId?: string, hunkIds?: Array<string>, uri?: string, turnId?: string, stepId?: string, 
/**
 * Chooses the latest turn that changed the workspace and is not undone.
 */
lastTurn?: boolean, 
/**
 * Only hunks that await review. Implied when no session, turn or hunk is named.
 */
pending?: boolean, };

export type ApplyParams = { 
/**
 * A code block to merge into `uri`, as proposed hunks. This starts a turn.
 */
code?: string, sessionId?: string, hunkIds?: Array<string>, uri?: string, turnId?: string, stepId?: string, 
/**
 * Chooses the latest turn that changed the workspace and is not undone.
 */
lastTurn?: boolean, 
/**
 * Only hunks that await review. Implied when no session, turn or hunk is named.
 */
pending?: boolean, };

export type RedoParams = { 
/**
 * Left out for the latest undo in the workspace.
 */
sessionId?: string, };

export type SessionParams = { sessionId: string, };

/**
 * Takes the conversation back to just before a turn.
 */
export type RewindParams = { sessionId: string, turnId: string, 
/**
 * Also undo the hunks of that turn and the later ones.
 */
files?: boolean, 
/**
 * Change nothing, and only say what would change.
 */
preview?: boolean, };

export type AnswerParams = { id: string, choice: string, 
/**
 * What the user wrote, for a choice that has a `prompt`.
 */
text?: string, };

export type TurnStarted = { sessionId: string, turnId: string, };

export type Changes = { files: Array<FileChanges>, };

export type Reviewed = { 
/**
 * How many hunks changed their state.
 */
moved: number, 
/**
 * Hunks that were left alone.
 */
conflicts: Array<string>, 
/**
 * What happened, in a sentence for the user.
 */
message: string, };

export type History = { session: SessionInfo, 
/**
 * The oldest first.
 */
turns: Array<PastTurn>, 
/**
 * How many turns come before these.
 */
earlier: number, 
/**
 * Of the latest turn. A client that opens the session takes it up.
 */
mode: Mode | null, 
/**
 * A turn is running in this server, so its events will follow.
 */
running: boolean, waiting: Array<Waiting>, plan: Plan | null, tasks: Array<TaskInfo>, };

export type PastTurn = { turnId: string, text: string, 
/**
 * Those sent with the message, as `data:` URLs.
 */
images: Array<string>, 
/**
 * Draws the reply again: the turn's events that leave something to see, with deltas joined.
 */
events: Array<EventBody>, };

export type Rewound = { 
/**
 * The message that began the turn, for the user to edit and send again.
 */
text: string, 
/**
 * Those that went with it. A preview has none.
 */
images: Array<Attachment>, 
/**
 * The hunks that are, or would be, undone.
 */
files: Array<FileChanges>, conflicts: Array<string>, message: string, };

/**
 * Has hunks made again: by an inline edit of their lines, or else in the chat.
 */
export type ReviseParams = { instruction: string, sessionId?: string, hunkIds?: Array<string>, uri?: string, turnId?: string, stepId?: string, 
/**
 * Chooses the latest turn that changed the workspace and is not undone.
 */
lastTurn?: boolean, 
/**
 * Only hunks that await review. Implied when no session, turn or hunk is named.
 */
pending?: boolean, };

/**
 * Nothing has started. The client runs this command in its chat.
 */
export type ForChat = { command: string, };

/**
 * A file's text without some of its hunks, and with them.
 */
export type Sides = { before: string, after: string, };

/**
 * What differs within a hunk's lines. Each is a line of that side's text, and the characters from and to.
 */
export type ChangedWords = { old: Array<[number, number, number]>, new: Array<[number, number, number]>, };

/**
 * What to show in place of those hunks: the original lines against the latest.
 */
export type HunkStack = { ids: Array<string>, range: Range, oldText: string, newText: string, conflict: boolean, words?: ChangedWords, };

export type PermissionsParams = { 
/**
 * Also lists what was allowed for this session.
 */
sessionId?: string, 
/**
 * The ids of items to take back first.
 */
revoke?: Array<string>, };

export type TrustParams = { 
/**
 * Left out to only look.
 */
trusted?: boolean, 
/**
 * From the answer that the user was shown. Trust is refused if the files have changed since.
 */
fingerprint?: string, };

export type Trust = { trusted: boolean, message: string, 
/**
 * The files that trust covers, and what they hold.
 */
detail: string, fingerprint: string, };

export type KeysParams = { 
/**
 * The id of an item. Left out to only list them.
 */
id?: string, 
/**
 * The key to store for it. An empty one removes the stored key.
 */
key?: string, };

/**
 * A list for a picker.
 */
export type Items = { items: Array<Item>, message: string, };

export type Item = { id: string, label: string, detail: string, };

/**
 * A PNG, JPEG, GIF or WebP image.
 */
export type Attachment = { 
/**
 * The file to read, or only a name if there is `data`.
 */
path: string, 
/**
 * The file's bytes in Base64.
 */
data?: string, };

export type WithdrawParams = { sessionId: string, 
/**
 * Left out for the latest waiting message.
 */
id?: string, };

export type SessionInfo = { 
/**
 * Empty until the session has one.
 */
title: string, 
/**
 * With the level of reasoning, if one is chosen. Empty until it is known.
 */
model: string, 
/**
 * The agent that the user chose. Empty if Emendo chooses.
 */
agent: string, 
/**
 * As the `text` of the latest `usage` event.
 */
usage: string, };

/**
 * A message sent during a turn, which the model has not had yet.
 */
export type Waiting = { id: string, text: string, steer: boolean, };

export type Todo = { text: string, status: TodoStatus, };

export type TodoStatus = "open" | "doing" | "done";

export type UsageReport = { latencyMs: number, 
/**
 * How many tokens of the window the conversation fills.
 */
contextTokens: number, contextWindow: number, turn: Totals, session: Totals, 
/**
 * The session's tokens, cost and share of the window, ready for a status line.
 */
text: string, 
/**
 * Cached tokens included.
 */
inputTokens: number, cachedTokens: number, 
/**
 * Reasoning included.
 */
outputTokens: number, reasoningTokens: number, 
/**
 * In US dollars, or null if the price is unknown.
 */
cost: number | null, };

/**
 * Of several requests.
 */
export type Totals = { requests: number, inputTokens: number, cachedTokens: number, outputTokens: number, reasoningTokens: number, latencyMs: number, 
/**
 * In US dollars, or null if the price of any request is unknown.
 */
cost: number | null, };

/**
 * The user's input: all of it for a command, and up to the cursor for a completion.
 */
export type InputParams = { text: string, sessionId?: string, 
/**
 * Where the user is in the editor, for commands such as `/explain`.
 */
selection?: Selection, 
/**
 * The one that the user has chosen. By default, that of the latest turn.
 */
mode?: Mode, };

export type Effects = { 
/**
 * To be carried out in order.
 */
effects: Array<Effect>, };

/**
 * One thing for a door to do after a command.
 */
export type Effect = { "type": "show", text: string, } | { "type": "pick", title: string, options: Array<PickOption>, } | { "type": "ask", prompt: string, value: string, command: string, 
/**
 * The answer is a key: hide it as it is typed, and keep it out of any history.
 */
secret: boolean, } | { "type": "open_session", sessionId: string | null, } | { "type": "set_mode", mode: Mode, } | { "type": "draft", text: string, images?: Array<Attachment>, } | { "type": "send", text: string, images?: Array<Attachment>, } | { "type": "open_file", uri: string, } | { "type": "show_step", stepId: string, } | { "type": "turn", sessionId: string, turnId: string, };

export type PickOption = { label: string, detail: string, command: string, };

export type Completions = { 
/**
 * The end of the input, which an item's `insert` replaces.
 */
replaces: string, 
/**
 * Best first. They are filtered already.
 */
items: Array<Completion>, };

export type Completion = { label: string, detail: string, insert: string, };

export type Location = { uri: string, range: Range, };

export type LinksParams = { 
/**
 * Markdown: a reply, or one word of it.
 */
text: string, };

export type Links = { links: Array<Link>, };

export type Link = { 
/**
 * A path or a symbol exactly as it is written, without backticks.
 */
text: string, location: Location, };

export type Attached = { 
/**
 * Short: "src/app.ts:10-24".
 */
label: string, 
/**
 * Why it was sent, and how large it is.
 */
detail: string, location?: Location, };

export type Finding = { range: Range, message: string, };

/**
 * The parameters of `emendo/mention`, which asks for text that only the editor has.
 */
export type MentionParams = { 
/**
 * One that the editor declared, such as `terminal` or `quickfix`.
 */
name: string, };

export type Mentioned = { 
/**
 * Empty if there is none now.
 */
text: string, };

/**
 * The parameters of `emendo/lookup`, a question for the editor's other language servers.
 */
export type LookupParams = { kind: LookupKind, uri: string, position: Position, };

export type LookupKind = "definition" | "references" | "hover";

/**
 * Both are empty if no server answered.
 */
export type Lookup = { locations: Array<Location>, 
/**
 * Markdown, for a hover.
 */
text: string, };

/**
 * The parameters of `emendo/refactor`. The editor works the edits out, and does not make them.
 */
export type RefactorParams = { kind: RefactorKind, uri: string, 
/**
 * For a rename.
 */
position?: Position, newName?: string, };

export type RefactorKind = "rename" | "format" | "organizeImports";

export type Refactoring = { files: Array<FileEdits>, 
/**
 * Why it cannot be done: no server offers it, one refused, or it would create, move or delete a file.
 */
refusal?: string, };

export type FileEdits = { uri: string, 
/**
 * Of the buffer that the edits are for, as last sent to Emendo. Left out if the file is not open.
 */
version?: number, edits: Array<TextEdit>, };

export type TextEdit = { range: Range, newText: string, };

export type Plan = { title: string, status: PlanStatus, 
/**
 * Rises whenever the steps are changed, by the model or by the user.
 */
revision: number, 
/**
 * Markdown.
 */
summary: string, risks: Array<string>, 
/**
 * Each comes after all that it depends on.
 */
steps: Array<Step>, 
/**
 * The status in words, with what is needed from the user.
 */
message: string, 
/**
 * The graph as lines of text, for a terminal: one for each step, in their order.
 */
lines: Array<string>, 
/**
 * What the user can do now, the usual thing first.
 */
actions: Array<PickOption>, };

export type PlanStatus = "proposed" | "running" | "paused" | "done" | "rejected";

export type Step = { id: string, title: string, detail: string, 
/**
 * Empty if the plan has no phases.
 */
phase: string, after: Array<string>, files: Array<string>, 
/**
 * The command that must pass. Approving the plan allows it, so it must be shown whole.
 */
check?: string, status: StepStatus, 
/**
 * Why it failed or waits.
 */
note: string, 
/**
 * Its row in the graph: one more than the highest of those that it depends on.
 */
level: number, actions: Array<PickOption>, };

export type StepStatus = "pending" | "running" | "done" | "failed" | "blocked" | "skipped" | "undone";

export type TaskInfo = { 
/**
 * Short, and unique in its session.
 */
id: string, agent: string, title: string, status: TaskStatus, 
/**
 * What it is doing now, or how it ended.
 */
activity: string, actions: Array<PickOption>, };

export type TaskStatus = "running" | "done" | "failed" | "cancelled";

export type RunPlanParams = { sessionId: string, 
/**
 * The one that the user was shown. Any other is refused.
 */
revision?: number, 
/**
 * Pause for review after each step.
 */
stepwise?: boolean, };

export type HistoryParams = { sessionId: string, 
/**
 * Only the latest so many turns. Left out for all.
 */
limit?: number, 
/**
 * Only turns before the one with this id: the first of the page that was read last.
 */
before?: string, };

export type SessionsParams = { 
/**
 * At most so many. By default, 50.
 */
limit?: number, };

export type Sessions = { 
/**
 * Those of this workspace, the latest first.
 */
sessions: Array<ListedSession>, };

export type ListedSession = { id: string, title: string, 
/**
 * Milliseconds since 1970.
 */
updatedAt: number, };

export type ToolsParams = { 
/**
 * Starts this MCP server, and lists its tools too.
 */
server?: string, };

export type Tools = { 
/**
 * Emendo's own, those of plugins, and those of the MCP servers that are running.
 */
tools: Array<ToolInfo>, servers: Array<ServerInfo>, 
/**
 * What is wrong with the files that declare servers and plugins.
 */
faults: Array<string>, };

export type ToolInfo = { name: string, description: string, 
/**
 * The JSON Schema of its arguments.
 */
schema: JsonValue, enabled: boolean, };

export type ServerInfo = { name: string, state: ServerState, 
/**
 * Why it failed. Otherwise empty.
 */
message: string, };

export type ServerState = "off" | "idle" | "running" | "failed";

export type StatsParams = Record<symbol, never>;

export type Stats = { 
/**
 * 1 or 7.
 */
periodDays: number, 
/**
 * Those with any task, the oldest first.
 */
periods: Array<StatsPeriod>, preferences: Array<StatsPreference>, lessons: number, facts: number, strategies: number, episodes: number, reflectionRequests: number, reflectionTokens: number, 
/**
 * In US dollars, or null if the price of any request is unknown.
 */
reflectionCost: number | null, };

export type StatsPeriod = { 
/**
 * Milliseconds since 1970.
 */
start: number, tasks: number, 
/**
 * Those that ended by themselves, failed no last check, and were neither corrected nor mostly undone.
 */
successes: number, calls: number, 
/**
 * Failed calls and failed turns.
 */
errors: number, hunks: number, undone: number, };

/**
 * How many signs there are that the user wants more of something, and less.
 */
export type StatsPreference = { of: StatsTrait, more: number, less: number, };

export type StatsTrait = "brevity" | "caution" | "initiative";

export type ModelParams = Record<symbol, never>;

export type ReadyModel = { 
/**
 * The one that a new session starts with, as `provider/model`.
 */
model: string, };

export type Button = { label: string, detail: string, 
/**
 * The name of a codicon, such as `bug`.
 */
icon?: string, 
/**
 * For `emendo/command`: a slash command or a message.
 */
command: string, };

export type ButtonsParams = Record<symbol, never>;

export type Buttons = { buttons: Array<Button>, };

export type Card = { title: string, 
/**
 * Markdown.
 */
text: string, actions: Array<PickOption>, };

export type Event = { sessionId: string, 
/**
 * Rises with each event of one server process.
 */
seq: number, } & ({ "type": "turn_started", turnId: string, kind: TurnKind, text: string, } | { "type": "assistant_text_delta", text: string, } | { "type": "assistant_reasoning_delta", text: string, } | { "type": "assistant_retracted", text: string, reasoning: string, } | { "type": "context_attached", items: Array<Attached>, } | { "type": "tool_status_start" } & ToolCall | { "type": "tool_status_update" } & ToolCall | { "type": "tool_output", id: string, text: string, } | { "type": "tool_status_end" } & ToolEnd | { "type": "tool_status_summary", groups: Array<ToolGroup>, text: string, } | { "type": "edit_preview", id: string, uri: string, path: string, range: Range, text: string, } | { "type": "edit_preview_end", id: string, } | { "type": "changes_updated" } & FileChanges | { "type": "permission_request", id: string, title: string, detail: string, choices: Array<Choice>, } | { "type": "question", id: string, title: string, detail: string, choices: Array<Choice>, } | { "type": "permission_resolved", id: string, } | { "type": "permission_status", text: string, } | { "type": "notice", text: string, } | { "type": "queue_updated", messages: Array<Waiting>, } | { "type": "steered", text: string, } | { "type": "message_returned", text: string, } | { "type": "todo_updated", items: Array<Todo>, } | { "type": "plan_updated", plan: Plan, } | { "type": "tasks_updated", tasks: Array<TaskInfo>, } | { "type": "second_opinion", model: string, text: string, } | { "type": "card" } & Card | { "type": "buttons_updated" } & Buttons | { "type": "voice_updated", recording: boolean, speaking: boolean, 
/**
 * The sign to show until the next. Empty if both are off.
 */
text: string, } | { "type": "findings_updated", uri: string, findings: Array<Finding>, } | { "type": "progress", id: string, text: string, percent: number | null, } | { "type": "session_updated" } & SessionInfo | { "type": "usage" } & UsageReport | { "type": "assistant_done", stopReason: StopReason, } | { "type": "assistant_error", message: string, });

export type EventBody = { "type": "turn_started", turnId: string, kind: TurnKind, text: string, } | { "type": "assistant_text_delta", text: string, } | { "type": "assistant_reasoning_delta", text: string, } | { "type": "assistant_retracted", text: string, reasoning: string, } | { "type": "context_attached", items: Array<Attached>, } | { "type": "tool_status_start" } & ToolCall | { "type": "tool_status_update" } & ToolCall | { "type": "tool_output", id: string, text: string, } | { "type": "tool_status_end" } & ToolEnd | { "type": "tool_status_summary", groups: Array<ToolGroup>, text: string, } | { "type": "edit_preview", id: string, uri: string, path: string, range: Range, text: string, } | { "type": "edit_preview_end", id: string, } | { "type": "changes_updated" } & FileChanges | { "type": "permission_request", id: string, title: string, detail: string, choices: Array<Choice>, } | { "type": "question", id: string, title: string, detail: string, choices: Array<Choice>, } | { "type": "permission_resolved", id: string, } | { "type": "permission_status", text: string, } | { "type": "notice", text: string, } | { "type": "queue_updated", messages: Array<Waiting>, } | { "type": "steered", text: string, } | { "type": "message_returned", text: string, } | { "type": "todo_updated", items: Array<Todo>, } | { "type": "plan_updated", plan: Plan, } | { "type": "tasks_updated", tasks: Array<TaskInfo>, } | { "type": "second_opinion", model: string, text: string, } | { "type": "card" } & Card | { "type": "buttons_updated" } & Buttons | { "type": "voice_updated", recording: boolean, speaking: boolean, 
/**
 * The sign to show until the next. Empty if both are off.
 */
text: string, } | { "type": "findings_updated", uri: string, findings: Array<Finding>, } | { "type": "progress", id: string, text: string, percent: number | null, } | { "type": "session_updated" } & SessionInfo | { "type": "usage" } & UsageReport | { "type": "assistant_done", stopReason: StopReason, } | { "type": "assistant_error", message: string, };

export type TurnKind = "chat" | "edit" | "compact" | "task";

export type ToolCall = { id: string, name: string, 
/**
 * What is happening, ready to show: "Reading src/app.ts".
 */
label: string, target: string, group: string, };

export type ToolEnd = { 
/**
 * Null if they were cut off or are not JSON.
 */
arguments: JsonValue, status: ToolStatus, 
/**
 * The call is done, but the command that it ran failed or was stopped.
 */
commandFailed?: boolean, 
/**
 * The start of what the model was told.
 */
output: string, 
/**
 * What the call changed, as a unified diff.
 */
diff?: string, id: string, name: string, 
/**
 * What is happening, ready to show: "Reading src/app.ts".
 */
label: string, target: string, group: string, };

export type ToolStatus = "done" | "failed" | "cancelled";

export type ToolGroup = { group: string, count: number, failed: number, cancelled?: number, 
/**
 * The first few.
 */
targets: Array<string>, 
/**
 * How many other targets there are.
 */
more?: number, };

export type Choice = { id: string, label: string, 
/**
 * Ask the user this, and send their words with the answer.
 */
prompt?: string, recommended?: boolean, };

/**
 * Of one request.
 */
export type Usage = { 
/**
 * Cached tokens included.
 */
inputTokens: number, cachedTokens: number, 
/**
 * Reasoning included.
 */
outputTokens: number, reasoningTokens: number, 
/**
 * In US dollars, or null if the price is unknown.
 */
cost: number | null, };

export type StopReason = "end" | "cancelled" | "limit";
