import { showOutcome } from "../review/review";
import type { Server } from "../server";
import type { Conversation } from "./conversation";
import type { Inputs } from "./inputs";
import type { Rewind } from "./messages";
import { imagesOf } from "./session";
import type { ChatView } from "./view";

/** Going back to a message: to rewind, to try it again, or to send other words in its place. */
export class Rewinds {
  private working = false;

  constructor(
    private readonly server: Server,
    private readonly conversation: Conversation,
    private readonly inputs: Inputs,
    private readonly view: ChatView,
  ) {}

  /** Asks first, unless all that is lost is the reply that the user wants replaced. */
  async propose({ turnId, resend }: Rewind): Promise<void> {
    const session = this.conversation.current;
    const { id: sessionId = "", lastTurnId } = session;
    const preview = await this.server.request("emendo/rewind", {
      sessionId,
      turnId,
      files: true,
      preview: true,
    });
    if (session !== this.conversation.current) return;
    if (resend !== undefined && preview.files.length === 0 && turnId === lastTurnId)
      await this.rewind({ turnId, resend }, false);
    else this.view.post({ type: "rewindPreview", turnId, resend, preview });
  }

  async rewind(rewind: Rewind, files: boolean): Promise<void> {
    if (this.working) return;
    this.working = true;
    await this.goBack(rewind, files).finally(() => {
      this.working = false;
    });
  }

  private async goBack({ turnId, resend }: Rewind, files: boolean): Promise<void> {
    const { server, conversation, inputs, view } = this;
    const session = conversation.current;
    const { id: sessionId = "" } = session;
    const rewound = await server.request("emendo/rewind", { sessionId, turnId, files });
    const images = imagesOf(rewound);
    showOutcome(rewound);
    let sent = false;
    try {
      await conversation.redraw();
      if (resend === undefined) return;
      const selection = session.selections.get(turnId);
      await conversation.send({ text: resend, mode: inputs.options.mode, selection }, images, session);
      sent = true;
    } finally {
      if (!sent) view.deliver({ type: "draft", text: resend ?? rewound.text, images });
      view.post({ type: "focus" });
    }
  }
}
