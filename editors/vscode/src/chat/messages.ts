// What the extension and the chat's webview say to each other.

import type { Completions, Event, Mode, Rewound, SessionInfo, Waiting } from "../protocol";

type Unaddressed<E> = E extends unknown ? Omit<E, "sessionId" | "seq"> : never;

/** `url` is a `data:` URL, and tells one attachment from another. */
export type Thumbnail = { name: string; url: string };

/** `data` is the whole file in Base64. */
export type Image = Thumbnail & { data: string };

/** As the server's limit, but met before the file is read. */
export const MAX_IMAGE_MB = 32;

/** A Chinese input method gives one of the last two for the slash key. */
export const COMMAND_START = /^\s*[/／、]/;

/** An event of the chat's session. One that carries the user's words also has the images sent with them. */
export type ChatEvent = Unaddressed<Event> & { images?: Thumbnail[] };

export type Prompt = Omit<Extract<Unaddressed<Event>, { type: "permission_request" }>, "type"> & {
  sessionId?: string;
  /** The user ran a command to see this, and the next such command replaces it. */
  calledFor?: boolean;
};

export type ChangedFile = { uri: string; path: string; added: number; removed: number };

export type Status = SessionInfo & {
  /** How much of the context window is filled, from 0 to 1. */
  share?: number;
  waiting: Waiting[];
};

/** A chat that is not shown, and is working or has an outcome that the user has not seen. */
export type OtherChat = { id: string; title: string; state: "running" | "asking" | "done" | "failed" };

export type Draft = { text: string; images: Image[] };

export type Input = Draft & { withContext: boolean; steer: boolean };

export type ToView =
  /** With `replace`, the events are the whole conversation. */
  | { type: "events"; events: ChatEvent[]; replace: boolean }
  | { type: "status"; status: Status; others: OtherChat[] }
  | { type: "files"; files: ChangedFile[] }
  | { type: "prompt"; prompt?: Prompt }
  | { type: "focus" | "focusPrompt" }
  | { type: "context"; label?: string }
  | { type: "mode"; mode: Mode }
  /** The server has the input, so it can leave the box. A command leaves the images there. */
  | { type: "sent"; text: string; imageUrls: string[] }
  | { type: "sendFailed"; message: string }
  | ({ type: "draft" } & Draft)
  | { type: "attach"; name: string; bytes: Uint8Array<ArrayBuffer> }
  /** What a command has to say, as Markdown. It replaces what the last one said. */
  | { type: "show"; text: string }
  | ({ type: "completions"; text: string } & Completions)
  | { type: "rewindPreview"; turnId: string; preview: Rewound };

export type FromView =
  | { type: "ready" }
  | ({ type: "send" } & Input)
  | { type: "mode"; mode: Mode }
  | { type: "command" | "complete"; text: string }
  | { type: "stop" }
  | { type: "withdraw"; id?: string }
  | { type: "openChat"; id: string }
  /** Without `uris`, the user is asked for files. */
  | { type: "attach"; uris?: string[] }
  | { type: "answer"; id: string; choice: string }
  | { type: "copy" | "apply"; code: string }
  | { type: "open"; uri: string }
  | { type: "keep" | "undo"; uri?: string }
  | { type: "previewRewind"; turnId: string }
  | { type: "rewind"; turnId: string; files: boolean };
