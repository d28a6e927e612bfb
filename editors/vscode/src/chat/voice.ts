import { Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import { showMessage } from "../editor";
import type { Server } from "../server";
import { t } from "../text";
import type { Inputs } from "./inputs";
import type { VoiceSign } from "./messages";
import type { ChatView } from "./view";

const SILENT: VoiceSign = { recording: false, text: "" };

/** Shows that the microphone or the speakers are in use: in the chat, and in the status bar as that can be hidden. */
export class Voice {
  private sign = SILENT;
  private readonly status = window.createStatusBarItem("voice", StatusBarAlignment.Left);
  private readonly subscriptions: Disposable;

  constructor(
    server: Server,
    private readonly inputs: Inputs,
    private readonly view: ChatView,
  ) {
    this.status.name = t("Emendo Voice");
    this.subscriptions = Disposable.from(
      this.status,
      server.onEvent((event) => {
        if (event.type === "voice_updated") this.show({ recording: event.recording, text: event.text });
        // An empty chat has no turn in which to say that a recording has ended.
        if (event.type === "notice" && !event.sessionId) showMessage(event.text);
      }),
      server.onStop(() => this.show(SILENT)),
      view.onMessage(({ type }) => type === "ready" && this.show(this.sign)),
    );
  }

  /** Starts or ends a recording. Its words go after those in the box, and the sign says the rest. */
  async dictate(): Promise<void> {
    const answer = await this.inputs.answerTo("/dictate");
    for (const effect of answer.effects)
      if (effect.type === "draft") this.view.deliver({ type: "append", text: effect.text });
    await this.inputs.returnToChat(answer);
  }

  async silence(): Promise<void> {
    await this.inputs.answerTo("/speak stop");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(sign: VoiceSign): void {
    const { recording, text } = sign;
    this.sign = sign;
    this.view.update({ type: "voice", ...sign });
    this.status.text = `$(${recording ? "mic-filled" : "unmute"}) ${text}`;
    this.status.tooltip = recording ? t("Finish dictating") : t("Silence this reply");
    this.status.command = recording ? "emendo.dictate" : "emendo.silence";
    this.status.backgroundColor = recording ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    if (text) this.status.show();
    else this.status.hide();
  }
}
