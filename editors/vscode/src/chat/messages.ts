// What the extension and the chat's webview say to each other.

import type {
  Button,
  Choice,
  Completions,
  EventBody,
  FileChanges,
  Link,
  Location,
  Mode,
  Plan,
  Rewound,
  SessionInfo,
  TaskInfo,
  Waiting,
} from "../protocol";

/** `url` is a `data:` URL of the picture at a size for the screen, and tells one attachment from another. */
export type Thumbnail = { name: string; url: string };

/** `data` is the whole file in Base64. */
export type Image = Thumbnail & { data: string };

/** As the server's limit, but met before the file is read. */
export const MAX_IMAGE_MB = 32;

/** A Chinese input method gives one of the last two for the slash key. */
export const COMMAND_START = /^\s*[/／、]/;

/** An event of the chat's session. One that carries the user's words also has the images sent with them. */
export type ChatEvent = EventBody & { images?: Thumbnail[] };

export type Prompt = {
  type: "permission_request" | "question";
  id: string;
  title: string;
  detail: string;
  choices: Choice[];
  sessionId?: string;
  /** The user ran a command to see this, and the next such command replaces it. */
  calledFor?: boolean;
};

export type ChangedFile = Pick<FileChanges, "uri" | "path" | "added" | "removed">;

/** `text` is empty while neither the microphone nor the speakers are in use. */
export type VoiceSign = { recording: boolean; text: string };

export type Status = SessionInfo & {
  /** How much of the context window is filled, from 0 to 1. */
  share?: number;
  waiting: Waiting[];
  tasks: TaskInfo[];
  plan: Plan | null;
  /** The turn in which the plan last changed. */
  planTurnId?: string;
};

export const NO_STATUS: Status = {
  title: "",
  model: "",
  agent: "",
  usage: "",
  waiting: [],
  tasks: [],
  plan: null,
};

/** An open chat. The empty one has no id. `done` and `failed` are outcomes that the user has not seen. */
export type Tab = {
  id?: string;
  title: string;
  current: boolean;
  state?: "running" | "asking" | "done" | "failed";
};

export type Draft = { text: string; images: Image[] };

/** With `resend`, that text takes the place of the turn's message. */
export type Rewind = { turnId: string; resend?: string };

/** What the webview can ask about a piece of a reply, and the answers. */
export type Answers = {
  links: Link[];
  /** A `data:` URL, if the path is that of an image in the workspace. */
  image: string | undefined;
};

export type ToView =
  /** With `replace`, the events are the whole conversation. */
  | { type: "events"; events: ChatEvent[]; replace: boolean }
  | { type: "status"; status: Status }
  | { type: "tabs"; tabs: Tab[] }
  | { type: "files"; files: ChangedFile[] }
  | { type: "buttons"; buttons: Button[] }
  | { type: "indexing"; progress?: { text: string; percent: number | null } }
  | { type: "prompt"; prompt?: Prompt }
  | { type: "focus" | "focusPrompt" | "find" }
  | { type: "context"; label?: string }
  | { type: "connected"; connected: boolean; model?: string }
  | { type: "fontSize"; size: number }
  | { type: "mode"; mode: Mode }
  /** The server has the input, so it can leave the box. A command leaves the images there. */
  | { type: "sent"; text: string; imageUrls: string[] }
  | { type: "sendFailed"; message: string }
  | ({ type: "draft" } & Draft)
  /** Words to go after those in the box. */
  | { type: "append"; text: string }
  | ({ type: "voice" } & VoiceSign)
  | { type: "attach"; name: string; bytes: Uint8Array<ArrayBuffer> }
  /** What a command has to say, as Markdown. It replaces what the last one said. */
  | { type: "show"; text: string }
  | ({ type: "completions"; text: string } & Completions)
  | ({ type: "rewindPreview"; preview: Rewound } & Rewind)
  | { type: "answered"; id: number; value: Answers[keyof Answers] };

export type FromView =
  | { type: "ready" }
  | ({ type: "send"; steer: boolean } & Draft)
  | { type: "options"; mode: Mode; withContext: boolean }
  | { type: "chooseMode"; mode: Mode }
  | { type: "command" | "complete"; text: string }
  | { type: "stop" | "showDiff" | "walkthrough" | "dictate" | "silence" }
  | { type: "withdraw"; id?: string }
  | { type: "openChat" | "closeChat"; id?: string }
  /** Without `uris`, the user is asked for files. */
  | { type: "attach"; uris?: string[] }
  | { type: "answer"; id: string; choice: string }
  | { type: "copy" | "insert" | "apply"; code: string }
  | { type: "open"; uri: string }
  | { type: "reveal"; location: Location }
  | { type: "keep" | "undo"; uri?: string }
  | ({ type: "previewRewind" } & Rewind)
  | ({ type: "rewind"; files: boolean } & Rewind)
  | { type: "query"; id: number; kind: keyof Answers; text: string };
