import { StatusBarAlignment, ThemeColor, window } from "vscode";
import type { Conversation } from "../chat/conversation";
import { choose, showMessage, withoutIcons } from "../editor";
import type { Server } from "../server";
import { t } from "../text";
import type { Prompts } from "./prompts";

/** What the user has given Emendo: permissions, trust in the project, and keys. */
export class Access {
  private readonly status = window.createStatusBarItem("permissions", StatusBarAlignment.Left);

  constructor(
    private readonly server: Server,
    conversation: Conversation,
    private readonly prompts: Prompts,
  ) {
    this.status.name = t("Emendo Permissions");
    this.status.tooltip = t("Show Emendo's permissions");
    this.status.command = "emendo.permissions";
    this.status.backgroundColor = new ThemeColor("statusBarItem.warningBackground");
    let text = "";
    conversation.onChange(() => {
      if (text === conversation.current.permissionStatus) return;
      text = conversation.current.permissionStatus;
      this.status.text = `$(unlock) Emendo: ${withoutIcons(text)}`;
      if (text) this.status.show();
      else this.status.hide();
    });
  }

  async trust(focusPrompt: () => Promise<void>): Promise<void> {
    const { trusted, message, detail, fingerprint } = await this.server.request("emendo/trust", {});
    if (!detail) return showMessage(message);
    const choices = [
      { id: "change", label: trusted ? t("Stop trusting this project") : t("Trust this project") },
      { id: "leave", label: t("Cancel") },
    ];
    this.prompts.ask({ title: message, detail, choices }, async (choice) => {
      if (choice !== "change") return;
      showMessage((await this.server.request("emendo/trust", { trusted: !trusted, fingerprint })).message);
    });
    await focusPrompt();
  }

  async setKey(): Promise<void> {
    const { items, message } = await this.server.request("emendo/keys", {});
    const item = await choose(items, { title: t("Choose a key to set"), placeHolder: message });
    if (!item) return;
    const key = await window.showInputBox({
      title: t("API key for {0}", item.label),
      prompt: t("Leave it empty to remove the stored key."),
      password: true,
      // The key is usually fetched from another window.
      ignoreFocusOut: true,
    });
    if (key !== undefined)
      showMessage((await this.server.request("emendo/keys", { id: item.id, key })).message);
  }

  dispose(): void {
    this.status.dispose();
  }
}
