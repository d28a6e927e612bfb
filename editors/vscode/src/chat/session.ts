import type { Attachment, History, PastTurn, Selection, TurnKind } from "../protocol";
import { t } from "../text";
import { type ChatEvent, type Draft, type Image, NO_STATUS, type Thumbnail } from "./messages";

/** In place of a turn's id, for what came before the first chat turn. */
const BEFORE_CHAT = "";

/** What is known of one session. It lives here because VS Code can destroy the webview at any time. */
export class Session {
  events: ChatEvent[] = [];
  status = NO_STATUS;
  permissionStatus = "";
  /** Messages that came back while another session was shown. */
  returned: Draft[] = [];
  /** The running turn's message, if it has images and the model has said nothing yet. */
  unanswered: Draft | undefined;
  /** What each turn was sent with, for sending it again. */
  readonly selections = new Map<string, Selection | undefined>();
  /** It has been shown in this window, unlike an inline edit's. */
  isChat = false;
  /** Of the latest turn. */
  kind: TurnKind | undefined;
  running = false;
  /** How the latest turn ended, until the user has seen that. */
  outcome: "done" | "failed" | undefined;

  /** An empty chat has no id. */
  constructor(readonly id?: string) {}

  /** The first message stands in until there is a title. */
  get title(): string {
    return this.status.title || (this.events.find((event) => event.type === "turn_started")?.text ?? "");
  }

  get busy(): boolean {
    return this.running || this.status.tasks.some(({ status }) => status === "running");
  }

  get lastTurnId(): string | undefined {
    return this.events.findLast(startsChatTurn)?.turnId;
  }

  /** Returns whether the event belongs in the transcript. */
  follow(event: ChatEvent): boolean {
    switch (event.type) {
      case "session_updated": {
        const { title, model, agent, usage } = event;
        // The last request was for the summary, and says nothing of how full the window is now.
        const share = this.kind === "compact" ? undefined : this.status.share;
        this.status = { ...this.status, title, model, agent, usage, share };
        return false;
      }
      case "usage":
        this.status = { ...this.status, usage: event.text, share: event.contextTokens / event.contextWindow };
        return false;
      case "queue_updated":
        this.status = { ...this.status, waiting: event.messages };
        return false;
      case "plan_updated":
        this.status = { ...this.status, plan: event.plan, planTurnId: this.lastTurnId };
        return false;
      case "tasks_updated":
        this.status = { ...this.status, tasks: event.tasks };
        return false;
      case "permission_status":
        this.permissionStatus = event.text;
        return false;
      case "edit_preview":
      case "edit_preview_end":
      case "changes_updated":
      case "findings_updated":
      case "permission_request":
      case "question":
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

  /** Takes what the server has now: a rewind, a redo or another editor may have changed it. */
  async reload(fetch: () => Promise<History>): Promise<History> {
    const [known, before] = [byChatTurn(this.events), this.status];
    const history = await fetch();
    const { session, turns, waiting, plan, tasks } = history;
    // A turn that this window followed has events that the history leaves out, or does not have yet.
    const drawn = byChatTurn(this.events);
    const listed = new Set(turns.map(({ turnId }) => turnId));
    const begunSince = [...drawn].filter(([id]) => !known.has(id) && !listed.has(id));
    this.events = [
      ...(drawn.get(BEFORE_CHAT) ?? []),
      ...turns.flatMap((turn) => drawn.get(turn.turnId) ?? replayed(turn)),
      ...begunSince.flatMap(([, events]) => events),
    ];
    const planTurnId = listed.has(before.planTurnId ?? "") ? before.planTurnId : this.lastTurnId;
    // What an event has said meanwhile is newer.
    const news = Object.entries(this.status).filter(([key, value]) => value !== Reflect.get(before, key));
    this.status = { ...before, ...session, waiting, plan, planTurnId, tasks, ...Object.fromEntries(news) };
    return history;
  }
}

/** Appends an event, joining a delta to the one before it. */
export function pushJoined(events: ChatEvent[], event: ChatEvent): void {
  const last = events.at(-1);
  const isDelta = event.type === "assistant_text_delta" || event.type === "assistant_reasoning_delta";
  if (isDelta && last?.type === event.type)
    events[events.length - 1] = { type: event.type, text: last.text + event.text };
  // Arguments can hold whole files, and are not shown.
  else events.push(event.type === "tool_status_end" ? { ...event, arguments: null } : event);
}

/** Those of an earlier message, which the server names by their type. */
export function imagesOf({ images = [] }: { images?: Attachment[] }): Image[] {
  return images.map(({ path, data = "" }, index) => ({
    ...thumbnailOf(`data:image/${path.split(".").at(-1)};base64,${data}`, index),
    data,
  }));
}

function thumbnailOf(url: string, index: number): Thumbnail {
  return { name: t("Image {0}", index + 1), url: `${url}#${crypto.randomUUID()}` };
}

function replayed(turn: PastTurn): ChatEvent[] {
  const { turnId, text } = turn;
  const images = turn.images.map(thumbnailOf);
  const events: ChatEvent[] = [{ type: "turn_started", turnId, kind: "chat", text, images }];
  for (const event of turn.events) if (!startsChatTurn(event)) pushJoined(events, event);
  // A turn that was cut off has no end of its own.
  const ended = events.some(({ type }) => type === "assistant_done" || type === "assistant_error");
  return ended ? events : [...events, { type: "assistant_done", stopReason: "end" }];
}

function startsChatTurn(event: ChatEvent): event is Extract<ChatEvent, { type: "turn_started" }> {
  return event.type === "turn_started" && event.kind === "chat";
}

/** The history lists only chat turns, so any other goes with the one before it. */
function byChatTurn(events: ChatEvent[]): Map<string, ChatEvent[]> {
  let current: ChatEvent[] = [];
  const turns = new Map([[BEFORE_CHAT, current]]);
  for (const event of events) {
    if (startsChatTurn(event)) {
      current = [];
      turns.set(event.turnId, current);
    }
    current.push(event);
  }
  return turns;
}
