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
 * The user or a later hunk has rewritten these lines, so it cannot be applied or undone alone.
 */
conflict: boolean, };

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
 * In file order.
 */
hunks: Array<Hunk>, 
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
 * The parameters of `emendo/diagnostics`, which has none.
 */
export type DiagnosticsParams = Record<symbol, never>;

/**
 * The errors that the editor's other language servers report now, in any file.
 */
export type Diagnostics = { errors: Array<Diagnostic>, };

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
export type Request = { "method": "emendo/chat", "params": ChatParams } | { "method": "emendo/plan", "params": ChatParams } | { "method": "emendo/edit", "params": EditParams } | { "method": "emendo/changes", "params": HunkFilter } | { "method": "emendo/apply", "params": ApplyParams } | { "method": "emendo/keep", "params": HunkFilter } | { "method": "emendo/undo", "params": HunkFilter } | { "method": "emendo/redo", "params": RedoParams } | { "method": "emendo/history", "params": SessionParams } | { "method": "emendo/rewind", "params": RewindParams } | { "method": "emendo/answer", "params": AnswerParams } | { "method": "emendo/cancel", "params": SessionParams } | { "method": "emendo/permissions", "params": PermissionsParams } | { "method": "emendo/trust", "params": TrustParams } | { "method": "emendo/keys", "params": KeysParams } | { "method": "emendo/withdraw", "params": WithdrawParams } | { "method": "emendo/command", "params": InputParams } | { "method": "emendo/complete", "params": InputParams };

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
export type HunkFilter = { sessionId?: string, hunkIds?: Array<string>, uri?: string, turnId?: string, 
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
code?: string, sessionId?: string, hunkIds?: Array<string>, uri?: string, turnId?: string, 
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

export type History = { session: SessionInfo, turns: Array<PastTurn>, 
/**
 * Of the latest turn. A client that opens the session takes it up.
 */
mode: Mode | null, 
/**
 * A turn is running in this server, so its events will follow.
 */
running: boolean, waiting: Array<Waiting>, };

export type PastTurn = { turnId: string, text: string, reply: string, };

export type Rewound = { 
/**
 * The message that began the turn, for the user to edit and send again.
 */
text: string, 
/**
 * The hunks that are, or would be, undone.
 */
files: Array<FileChanges>, conflicts: Array<string>, message: string, };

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
export type InputParams = { text: string, sessionId?: string, };

export type Effects = { 
/**
 * To be carried out in order.
 */
effects: Array<Effect>, };

/**
 * One thing for a door to do after a command.
 */
export type Effect = { "type": "show", text: string, } | { "type": "pick", title: string, options: Array<PickOption>, } | { "type": "ask", prompt: string, value: string, command: string, } | { "type": "open_session", sessionId: string | null, } | { "type": "set_mode", mode: Mode, } | { "type": "draft", text: string, } | { "type": "send", text: string, } | { "type": "open_file", uri: string, } | { "type": "turn", sessionId: string, turnId: string, };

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

export type Event = { sessionId: string, 
/**
 * Rises with each event of one server process.
 */
seq: number, } & ({ "type": "turn_started", turnId: string, kind: TurnKind, text: string, } | { "type": "assistant_text_delta", text: string, } | { "type": "assistant_reasoning_delta", text: string, } | { "type": "tool_status_start" } & ToolCall | { "type": "tool_status_update" } & ToolCall | { "type": "tool_output", id: string, text: string, } | { "type": "tool_status_end" } & ToolEnd | { "type": "tool_status_summary", groups: Array<ToolGroup>, text: string, } | { "type": "edit_preview", id: string, uri: string, path: string, range: Range, text: string, } | { "type": "edit_preview_end", id: string, } | { "type": "changes_updated" } & FileChanges | { "type": "permission_request", id: string, title: string, detail: string, choices: Array<Choice>, } | { "type": "permission_resolved", id: string, } | { "type": "permission_status", text: string, } | { "type": "notice", text: string, } | { "type": "queue_updated", messages: Array<Waiting>, } | { "type": "steered", text: string, } | { "type": "message_returned", text: string, } | { "type": "todo_updated", items: Array<Todo>, } | { "type": "session_updated" } & SessionInfo | { "type": "usage" } & UsageReport | { "type": "assistant_done", stopReason: StopReason, } | { "type": "assistant_error", message: string, });

export type TurnKind = "chat" | "edit" | "compact";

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

export type ToolGroup = { group: string, count: number, failed: number, 
/**
 * The first few.
 */
targets: Array<string>, };

export type Choice = { id: string, label: string, 
/**
 * Ask the user this, and send their words with the answer.
 */
prompt?: string, };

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
