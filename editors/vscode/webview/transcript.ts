// Folds events into turns. A turn that an event does not touch keeps its identity, and is not drawn again.

import type { ChatEvent, Thumbnail } from "../src/chat/messages";
import type { StopReason, Todo, ToolCall, ToolStatus, TurnKind } from "../src/protocol";

export type Call = ToolCall & { status?: ToolStatus; output?: string };
export type Part = { kind: "text" | "notice" | "error" | "steered"; text: string; images?: Thumbnail[] };

export type Turn = {
  id: string;
  kind: TurnKind;
  question: string;
  images?: Thumbnail[];
  todos: Todo[];
  reasoning: string;
  calls: Call[];
  summary?: string;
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
    const { turnId: id, kind, text: question, images } = event;
    return [
      ...turns,
      {
        id,
        kind,
        question,
        images,
        todos: [],
        reasoning: "",
        calls: [],
        parts: [],
        printed: new Map(),
        running: true,
      },
    ];
  }
  const turn = turns.at(-1);
  return turn ? turns.with(-1, { ...turn, ...changeOf(turn, event) }) : turns;
}

function updated(calls: Call[], update: Call): Call[] {
  return calls.map((call) => (call.id === update.id && !call.status ? update : call));
}

function changeOf(turn: Turn, event: ChatEvent): Partial<Turn> {
  const adding = (kind: Part["kind"], text: string) => ({
    parts: [...turn.parts, { kind, text, images: event.images }],
    streaming: undefined,
  });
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
    case "tool_status_start":
      return { calls: [...turn.calls, event], streaming: undefined };
    case "tool_status_update":
      return { calls: updated(turn.calls, event) };
    case "tool_output": {
      const text = (turn.printed.get(event.id) ?? "") + event.text;
      return { printed: new Map(turn.printed).set(event.id, text.slice(-PRINTED_CHARACTERS)) };
    }
    case "tool_status_end":
      return {
        calls: updated(turn.calls, event),
        printed: new Map([...turn.printed].filter(([id]) => id !== event.id)),
      };
    case "tool_status_summary":
      return { summary: event.text };
    case "notice":
      return adding("notice", event.text);
    case "steered":
      return adding("steered", event.text);
    case "todo_updated":
      return { todos: event.items };
    case "assistant_done":
      return { stopReason: event.stopReason, streaming: undefined, running: false };
    case "assistant_error":
      return { ...adding("error", event.message), printed: new Map(), running: false };
    default:
      return {};
  }
}
