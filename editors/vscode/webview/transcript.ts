// Folds events into turns. A turn that an event does not touch keeps its identity, and is not drawn again.

import type { ChatEvent, Thumbnail } from "../src/chat/messages";
import type {
  Attached,
  Card,
  StopReason,
  Todo,
  ToolCall,
  ToolGroup,
  ToolStatus,
  TurnKind,
} from "../src/protocol";

export type Call = ToolCall & { status?: ToolStatus; output?: string; diff?: string };

/** Words of the user's, with what went with them. */
export type Said = { text: string; images?: Thumbnail[]; attached?: Attached[] };

export type Part =
  | (Said & { kind: "text" | "notice" | "error" | "steered" | "opinion"; model?: string })
  | (Card & { kind: "card" });

export type Turn = {
  id: string;
  kind: TurnKind;
  question: Said;
  todos: Todo[];
  reasoning: string;
  calls: Call[];
  /** The server's summary of the calls, once they are over. */
  groups: ToolGroup[];
  parts: Part[];
  /** The end of what each running command has printed, by call. */
  printed: Map<string, string>;
  /** What the model is streaming now. Text after anything else starts a new part. */
  streaming?: "text" | "reasoning";
  running: boolean;
  stopReason?: StopReason;
};

const PRINTED_CHARACTERS = 4000;

export function withEvent(turns: Turn[], event: ChatEvent): Turn[] {
  if (event.type === "turn_started") {
    const { turnId: id, kind, text, images } = event;
    const empty = { todos: [], reasoning: "", calls: [], groups: [], parts: [], printed: new Map() };
    return [...turns, { ...empty, id, kind, question: { text, images }, running: true }];
  }
  const turn = turns.at(-1);
  return turn ? turns.with(-1, { ...turn, ...changeOf(turn, event) }) : turns;
}

/** What the model wrote, as Markdown. */
export function replyOf({ parts }: Turn): string {
  return parts.flatMap(({ kind, text }) => (kind === "text" ? [text.trim()] : [])).join("\n\n");
}

function changeOf(turn: Turn, event: ChatEvent): Partial<Turn> {
  const adding = (part: Part) => ({ parts: [...turn.parts, part], streaming: undefined });
  switch (event.type) {
    case "assistant_text_delta": {
      const open = turn.streaming === "text" ? turn.parts.at(-1) : undefined;
      const before = open ? turn.parts.slice(0, -1) : turn.parts;
      return {
        parts: [...before, { kind: "text", text: (open?.text ?? "") + event.text }],
        streaming: "text",
      };
    }
    case "assistant_reasoning_delta": {
      const gap = turn.reasoning && turn.streaming !== "reasoning" ? "\n\n" : "";
      return { reasoning: turn.reasoning + gap + event.text, streaming: "reasoning" };
    }
    case "assistant_retracted":
      return {
        parts: withoutEnd(turn.parts, event.text.length),
        reasoning: turn.reasoning
          .slice(0, Math.max(0, turn.reasoning.length - event.reasoning.length))
          .trimEnd(),
        streaming: undefined,
      };
    case "context_attached": {
      const steered = turn.parts.findLast(({ kind }) => kind === "steered");
      if (!steered) return { question: { ...turn.question, attached: event.items } };
      return {
        parts: turn.parts.map((part) => (part === steered ? { ...part, attached: event.items } : part)),
      };
    }
    case "tool_status_start":
    case "tool_status_update":
      return { calls: withCall(turn.calls, event), streaming: undefined };
    case "tool_output": {
      const text = (turn.printed.get(event.id) ?? "") + event.text;
      return { printed: new Map(turn.printed).set(event.id, text.slice(-PRINTED_CHARACTERS)) };
    }
    case "tool_status_end": {
      const printed = new Map([...turn.printed].filter(([id]) => id !== event.id));
      const ended = { ...event, status: event.commandFailed ? "failed" : event.status };
      return { calls: withCall(turn.calls, ended), printed, streaming: undefined };
    }
    case "tool_status_summary":
      return { groups: [...turn.groups, ...event.groups] };
    case "notice":
    case "steered":
      return adding({ kind: event.type, text: event.text, images: event.images });
    case "second_opinion":
      return adding({ kind: "opinion", text: event.text, model: event.model });
    case "card":
      return adding({ kind: "card", title: event.title, text: event.text, actions: event.actions });
    case "todo_updated":
      return { todos: event.items };
    case "assistant_done":
      return { ...ended(turn), stopReason: event.stopReason };
    case "assistant_error":
      return { ...ended(turn), ...adding({ kind: "error", text: event.message }) };
    default:
      return {};
  }
}

/** A model can use an id again once its call has ended. A restored call has only its end. */
function withCall(calls: Call[], update: Call): Call[] {
  const index = calls.findLastIndex(({ id, status }) => id === update.id && !status);
  return index < 0 ? [...calls, update] : calls.with(index, update);
}

function withoutEnd(parts: Part[], length: number): Part[] {
  const index = parts.findLastIndex(({ kind }) => kind === "text");
  const part = parts[index];
  if (!part || length === 0) return parts;
  if (part.text.length > length) return parts.with(index, { ...part, text: part.text.slice(0, -length) });
  return withoutEnd(parts.toSpliced(index, 1), length - part.text.length);
}

/** Calls are still open if the server died. */
function ended({ calls }: Turn): Partial<Turn> {
  const closed = calls.map((call): Call => (call.status ? call : { ...call, status: "cancelled" }));
  return { calls: closed, printed: new Map(), streaming: undefined, running: false };
}
