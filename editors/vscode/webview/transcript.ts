// Folds events into turns. A turn that an event does not touch keeps its identity, and is not drawn again.

import type { ChatEvent } from "../src/chat/messages";
import type { ToolCall, ToolStatus } from "../src/protocol";

export type Permission = Extract<ChatEvent, { type: "permission_request" }>;
export type Call = ToolCall & { status?: ToolStatus; output?: string };
export type Part = { kind: "text" | "notice" | "error"; text: string };

export type Turn = {
  id: string;
  question: string;
  reasoning: string;
  calls: Call[];
  summary?: string;
  parts: Part[];
  permissions: Permission[];
  /** What the model is streaming now. Text after anything else starts a new part. */
  streaming?: "text" | "reasoning";
  running: boolean;
};

const STOP_NOTICES = { end: undefined, cancelled: "Stopped.", limit: "Stopped at a limit." };

export function withEvent(turns: Turn[], event: ChatEvent): Turn[] {
  if (event.type === "turn_started") {
    const { turnId: id, text: question } = event;
    return [...turns, { id, question, reasoning: "", calls: [], parts: [], permissions: [], running: true }];
  }
  const turn = turns.at(-1);
  return turn ? turns.with(-1, { ...turn, ...changeOf(turn, event) }) : turns;
}

function changeOf(turn: Turn, event: ChatEvent): Partial<Turn> {
  const adding = (kind: Part["kind"], text?: string) => ({
    parts: text ? [...turn.parts, { kind, text }] : turn.parts,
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
    case "tool_status_end":
      return { calls: turn.calls.map((call) => (call.id === event.id && !call.status ? event : call)) };
    case "tool_status_summary":
      return { summary: event.text };
    case "permission_request":
      return { permissions: [...turn.permissions, event] };
    case "permission_resolved":
      return { permissions: turn.permissions.filter(({ id }) => id !== event.id) };
    case "notice":
      return adding("notice", event.text);
    case "assistant_done":
      return { ...adding("notice", STOP_NOTICES[event.stopReason]), permissions: [], running: false };
    case "assistant_error":
      return { ...adding("error", event.message), permissions: [], running: false };
    default:
      return {};
  }
}
