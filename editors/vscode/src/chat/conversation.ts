import { EventEmitter, type Memento } from "vscode";
import type { ChatParams, Event, Mode, RewindParams, Rewound } from "../protocol";
import { SERVER_STOPPED, type Server } from "../server";
import { t } from "../text";
import type { ChatEvent, Draft, Image } from "./messages";
import { Session } from "./session";

const LAST_SESSION = "lastSession";

/** Follows every session of the server, and says which one the chat shows. */
export class Conversation {
  private readonly appended = new EventEmitter<ChatEvent>();
  private readonly replaced = new EventEmitter<void>();
  private readonly changed = new EventEmitter<void>();
  private readonly returned = new EventEmitter<Draft>();
  private readonly resumed = new EventEmitter<Mode>();
  readonly onAppend = this.appended.event;
  readonly onReplace = this.replaced.event;
  /** Fires when anything about any session may have changed. */
  readonly onChange = this.changed.event;
  /** Fires with a message of the shown session that will not be sent. */
  readonly onReturn = this.returned.event;
  /** Fires with the mode that a session was left in, as it is opened. */
  readonly onResume = this.resumed.event;

  current = new Session();
  private readonly sessions = new Map<string, Session>();
  /** Messages with images that no turn has taken yet. Events carry only their text. */
  private illustrated: (Draft & { sessionId?: string })[] = [];
  /** Rises with each choice of a session, so that a slow one cannot replace a later one. */
  private choice = 0;

  constructor(
    private readonly server: Server,
    private readonly memory: Memento,
  ) {
    server.onEvent((event) => this.follow(event.sessionId, event));
    server.onStop(() => {
      for (const [id, { status, running }] of this.sessions) {
        this.follow(id, { type: "permission_status", text: "" });
        this.follow(id, { type: "queue_updated", messages: [] });
        for (const { text } of status.waiting.toReversed())
          this.follow(id, { type: "message_returned", text });
        if (running) this.follow(id, { type: "assistant_error", message: SERVER_STOPPED });
      }
    });
  }

  get sessionId(): string | undefined {
    return this.current.id;
  }

  /** The chats that are not shown, and are working or have an unseen outcome. Inline edits are not chats. */
  get others(): Session[] {
    return [...this.sessions.values()].filter(
      (session) =>
        session !== this.current && session.kind !== "edit" && (session.running || session.outcome),
    );
  }

  async send(params: Omit<ChatParams, "sessionId" | "images">, images: Image[]): Promise<void> {
    const { sessionId } = this;
    const choice = ++this.choice;
    const message = { text: params.text, images, sessionId };
    if (images.length > 0) this.illustrated.push(message);
    try {
      const started = await this.server.request("emendo/chat", {
        ...params,
        sessionId,
        images: images.map(({ name, data }) => ({ path: name, data })),
      });
      if (choice === this.choice) this.followTurnOf(started.sessionId);
    } catch (error) {
      this.illustrated = this.illustrated.filter((other) => other !== message);
      throw error;
    }
  }

  /** Shows a session in which a turn has just been started. */
  followTurnOf(sessionId: string): void {
    if (sessionId !== this.sessionId) this.show(this.session(sessionId));
  }

  /** Shows a session as the server has it, or an empty chat. The one that was shown goes on working. */
  async open(sessionId: string | null): Promise<void> {
    const choice = ++this.choice;
    if (sessionId === null) return this.show(new Session());
    const session = this.session(sessionId);
    // If it has been deleted, it must not stay on offer.
    session.outcome = undefined;
    this.changed.fire();
    let mode: Mode | null = null;
    await session.reload(async () => {
      const history = await this.server.request("emendo/history", { sessionId });
      mode = history.mode;
      return history;
    });
    if (choice !== this.choice) return;
    if (mode && session !== this.current) this.resumed.fire(mode);
    this.show(session);
  }

  /** Opens the session that this window showed last. It may have been deleted since. */
  async resume(): Promise<void> {
    const last = this.memory.get<string>(LAST_SESSION);
    if (last && this.choice === 0)
      await this.open(last).catch(() => this.memory.update(LAST_SESSION, undefined));
  }

  /** Shows the turns that the server now has, after a rewind or a redo. */
  async redraw(): Promise<void> {
    if (this.sessionId) await this.open(this.sessionId);
  }

  async stop(): Promise<void> {
    const { id: sessionId, running } = this.current;
    if (running && sessionId) await this.server.request("emendo/cancel", { sessionId });
  }

  async withdraw(id?: string): Promise<void> {
    if (this.sessionId) await this.server.request("emendo/withdraw", { sessionId: this.sessionId, id });
  }

  async rewind(params: Omit<RewindParams, "sessionId">): Promise<Rewound> {
    if (!this.sessionId) throw new Error(t("There is no conversation to rewind."));
    return this.server.request("emendo/rewind", { ...params, sessionId: this.sessionId });
  }

  private session(id: string): Session {
    const session = this.sessions.get(id) ?? new Session(id);
    this.sessions.set(id, session);
    return session;
  }

  private show(session: Session): void {
    this.current.outcome = undefined;
    this.current = session;
    void this.memory.update(LAST_SESSION, session.id);
    this.replaced.fire();
    this.announce();
  }

  private follow(sessionId: string, event: Event | ChatEvent): void {
    const session = this.session(sessionId);
    let shown: ChatEvent = event;
    if (event.type === "message_returned" && session.unanswered?.text === event.text) {
      session.returned.push(session.unanswered);
      session.unanswered = undefined;
    } else if (event.type === "message_returned") {
      session.returned.push({ text: event.text, images: this.takeImages(sessionId, event.text, Infinity) });
    } else if (event.type === "turn_started" || event.type === "steered") {
      const images = this.takeImages(sessionId, event.text, 1);
      if (event.type === "turn_started" && images.length > 0)
        session.unanswered = { text: event.text, images };
      shown = { ...event, images: images.map(({ name, url }) => ({ name, url })) };
    }
    if (session.follow(shown) && session === this.current) this.appended.fire(shown);
    this.announce();
  }

  private announce(): void {
    for (const draft of this.current.returned.splice(0)) this.returned.fire(draft);
    this.changed.fire();
  }

  /** Several returned messages come as one text. */
  private takeImages(sessionId: string, text: string, messages: number): Image[] {
    const taken = this.illustrated
      .filter(
        (message) => (message.sessionId ?? sessionId) === sessionId && text.includes(message.text.trim()),
      )
      .slice(0, messages);
    this.illustrated = this.illustrated.filter((message) => !taken.includes(message));
    return taken.flatMap(({ images }) => images);
  }
}
