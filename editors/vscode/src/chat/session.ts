import type { History, TurnKind } from "../protocol";
import type { ChatEvent, Draft, Status } from "./messages";

/** What is known of one session. It lives here because VS Code can destroy the webview at any time. */
export class Session {
  events: ChatEvent[] = [];
  status: Status = { title: "", model: "", usage: "", waiting: [] };
  permissionStatus = "";
  /** Messages that came back while another session was shown. */
  returned: Draft[] = [];
  /** The running turn's message, if it has images and the model has said nothing yet. */
  unanswered: Draft | undefined;
  /** Of the latest turn. */
  kind: TurnKind | undefined;
  running = false;
  /** How the latest turn ended, until the user has seen that. */
  outcome: "done" | "failed" | undefined;

  /** An empty chat has no id. */
  constructor(readonly id?: string) {}

  /** The first message stands in until there is a title. */
  get title(): string {
    return this.status.title || (this.events.find(startsChatTurn)?.text ?? "");
  }

  /** Returns whether the event belongs in the transcript. */
  follow(event: ChatEvent): boolean {
    switch (event.type) {
      case "session_updated":
        this.status = { ...this.status, title: event.title, model: event.model, usage: event.usage };
        // The last request was for the summary, and says nothing of how full the window is now.
        if (this.kind === "compact") this.status.share = undefined;
        return false;
      case "usage":
        this.status = { ...this.status, usage: event.text, share: event.contextTokens / event.contextWindow };
        return false;
      case "queue_updated":
        this.status = { ...this.status, waiting: event.messages };
        return false;
      case "permission_status":
        this.permissionStatus = event.text;
        return false;
      case "edit_preview":
      case "edit_preview_end":
      case "changes_updated":
      case "permission_request":
      case "permission_resolved":
      case "message_returned":
        return false;
      case "tool_output":
        // A command can print without end, and its output is shown only while it runs.
        return true;
      case "turn_started":
        this.kind = event.kind;
        this.running = true;
        break;
      case "assistant_text_delta":
        this.unanswered = undefined;
        break;
      case "assistant_done":
      case "assistant_error":
        this.running = false;
        this.outcome = event.type === "assistant_done" ? "done" : "failed";
        // A pasted image may exist nowhere else.
        if (this.unanswered && this.outcome === "failed") this.returned.push(this.unanswered);
        this.unanswered = undefined;
    }
    pushJoined(this.events, event);
    return true;
  }

  /** Takes the turns that the server has now: a rewind, a redo or another editor may have changed them. */
  async reload(fetch: () => Promise<History>): Promise<void> {
    const [known, status] = [byChatTurn(this.events), this.status];
    const { session, turns } = await fetch();
    if (this.status === status) this.status = { ...status, ...session };
    // The history has no tool calls or errors, so a turn that is already drawn stays as it is.
    const drawn = byChatTurn(this.events);
    const past = turns.flatMap(
      ({ turnId, text, reply }): ChatEvent[] =>
        drawn.get(turnId) ?? [
          { type: "turn_started", turnId, kind: "chat", text },
          { type: "assistant_text_delta", text: reply },
          { type: "assistant_done", stopReason: "end" },
        ],
    );
    const listed = new Set(turns.map(({ turnId }) => turnId));
    const begunSince = [...drawn].filter(([id]) => !known.has(id) && !listed.has(id));
    this.events = [...past, ...begunSince.flatMap(([, events]) => events)];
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

function startsChatTurn(event: ChatEvent): event is Extract<ChatEvent, { type: "turn_started" }> {
  return event.type === "turn_started" && event.kind === "chat";
}

/** The history lists only chat turns, so any other goes with the one before it. */
function byChatTurn(events: ChatEvent[]): Map<string, ChatEvent[]> {
  const turns = new Map<string, ChatEvent[]>();
  let current: ChatEvent[] = [];
  for (const event of events) {
    if (startsChatTurn(event)) {
      current = [];
      turns.set(event.turnId, current);
    }
    current.push(event);
  }
  return turns;
}
