import { EventEmitter } from "vscode";
import type { ChatParams, Event, RewindParams, Rewound } from "../protocol";
import { SERVER_STOPPED, type Server } from "../server";
import type { ChatEvent } from "./messages";

/** Events that are drawn apart from the conversation, or not at all. */
const NOT_IN_CHAT = new Set<Event["type"]>([
  "edit_preview",
  "edit_preview_end",
  "changes_updated",
  "permission_request",
  "permission_resolved",
  "usage",
]);

/** The chat's session and its events. They live here because VS Code can destroy the webview at any time. */
export class Conversation {
  private readonly appended = new EventEmitter<ChatEvent>();
  private readonly replaced = new EventEmitter<void>();
  private readonly permissionStatus = new EventEmitter<string>();
  readonly onAppend = this.appended.event;
  readonly onReplace = this.replaced.event;
  /** Fires with an empty text when there is nothing to warn of. */
  readonly onPermissionStatus = this.permissionStatus.event;

  sessionId: string | undefined;
  private log: ChatEvent[] = [];
  private running = false;
  /** Events that arrive before the answer that names the new session. */
  private early: Event[] | undefined;

  constructor(private readonly server: Server) {
    server.onEvent((event) => this.follow(event));
    server.onStop(() => {
      this.permissionStatus.fire("");
      if (this.running) this.append({ type: "assistant_error", message: SERVER_STOPPED });
    });
  }

  get events(): ChatEvent[] {
    return this.log;
  }

  async send(params: Omit<ChatParams, "sessionId">): Promise<void> {
    if (this.sessionId) {
      await this.server.request("emendo/chat", { ...params, sessionId: this.sessionId });
      return;
    }
    const early: Event[] = [];
    this.early = early;
    try {
      this.sessionId = (await this.server.request("emendo/chat", params)).sessionId;
    } finally {
      this.early = undefined;
    }
    for (const event of early) this.follow(event);
  }

  async stop(): Promise<void> {
    if (this.running && this.sessionId)
      await this.server.request("emendo/cancel", { sessionId: this.sessionId });
  }

  async clear(): Promise<void> {
    const stopping = this.stop();
    this.sessionId = undefined;
    this.running = false;
    this.permissionStatus.fire("");
    this.replace([]);
    await stopping;
  }

  async rewind(params: Omit<RewindParams, "sessionId">): Promise<Rewound> {
    if (!this.sessionId) throw new Error("There is no conversation to rewind.");
    return this.server.request("emendo/rewind", { ...params, sessionId: this.sessionId });
  }

  /** Shows the turns that the server now has, after a rewind or a redo. */
  async redraw(): Promise<void> {
    const sessionId = this.sessionId;
    if (!sessionId) return;
    const { turns } = await this.server.request("emendo/history", { sessionId });
    if (this.running || sessionId !== this.sessionId) return;
    // The history has no tool calls or errors, so a turn that is already drawn stays as it is.
    const drawn = byTurn(this.log);
    this.replace(
      turns.flatMap(
        ({ turnId, text, reply }): ChatEvent[] =>
          drawn.get(turnId) ?? [
            { type: "turn_started", turnId, kind: "chat", text },
            { type: "assistant_text_delta", text: reply },
            { type: "assistant_done", stopReason: "end" },
          ],
      ),
    );
  }

  private follow(event: Event): void {
    if (NOT_IN_CHAT.has(event.type)) return;
    if (event.sessionId !== this.sessionId) this.early?.push(event);
    else if (event.type === "permission_status") this.permissionStatus.fire(event.text);
    else this.append(event);
  }

  private append(event: ChatEvent): void {
    if (event.type === "turn_started") this.running = true;
    if (event.type === "assistant_done" || event.type === "assistant_error") this.running = false;
    // A command can print without end, and its output is shown only while it runs.
    if (event.type !== "tool_output") pushJoined(this.log, event);
    this.appended.fire(event);
  }

  private replace(events: ChatEvent[]): void {
    this.log = events;
    this.replaced.fire();
  }
}

/** Appends an event, joining a delta to the one before it. */
export function pushJoined(events: ChatEvent[], event: ChatEvent): void {
  const last = events.at(-1);
  const isDelta = event.type === "assistant_text_delta" || event.type === "assistant_reasoning_delta";
  if (isDelta && last?.type === event.type)
    events[events.length - 1] = { type: event.type, text: last.text + event.text };
  else events.push(event);
}

function byTurn(events: ChatEvent[]): Map<string, ChatEvent[]> {
  const turns = new Map<string, ChatEvent[]>();
  let current: ChatEvent[] = [];
  for (const event of events) {
    if (event.type === "turn_started") {
      current = [];
      turns.set(event.turnId, current);
    }
    current.push(event);
  }
  return turns;
}
