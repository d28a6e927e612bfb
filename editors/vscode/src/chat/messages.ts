// What the extension and the chat's webview say to each other.

import type { Event, Mode, Rewound } from "../protocol";

type Unaddressed<E> = E extends unknown ? Omit<E, "sessionId" | "seq"> : never;

/** An event of the chat's session. */
export type ChatEvent = Unaddressed<Event>;

export type Prompt = Omit<Extract<ChatEvent, { type: "permission_request" }>, "type"> & {
  /** The user ran a command to see this, so there is no need to announce it. */
  calledFor?: boolean;
};

export type ChangedFile = { uri: string; path: string; added: number; removed: number };

export type ToView =
  /** With `replace`, the events are the whole conversation. */
  | { type: "events"; events: ChatEvent[]; replace: boolean }
  | { type: "files"; files: ChangedFile[] }
  | { type: "prompt"; prompt?: Prompt }
  | { type: "focusPrompt" }
  | { type: "context"; label?: string }
  | { type: "sent"; text: string }
  | { type: "sendFailed"; message: string }
  | { type: "rewindPreview"; turnId: string; preview: Rewound }
  | { type: "rewound"; text: string }
  | { type: "focus"; mode?: Mode };

export type FromView =
  | { type: "ready" }
  | { type: "send"; text: string; mode: Mode; withContext: boolean }
  | { type: "stop" }
  | { type: "answer"; id: string; choice: string }
  | { type: "copy" | "apply"; code: string }
  | { type: "open"; uri: string }
  | { type: "keep" | "undo"; uri?: string }
  | { type: "previewRewind"; turnId: string }
  | { type: "rewind"; turnId: string; files: boolean };
