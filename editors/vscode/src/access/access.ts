import { StatusBarAlignment, ThemeColor, window } from "vscode";
import type { Conversation } from "../chat/conversation";
import { showMessage, withoutIcons } from "../editor";
import type { Item, Items } from "../protocol";
import type { Server } from "../server";
import type { Prompts } from "./prompts";

/** What the user has given Emendo: permissions, trust in the project, and keys. */
export class Access {
  private readonly status = window.createStatusBarItem("permissions", StatusBarAlignment.Left);

  constructor(
    private readonly server: Server,
    private readonly conversation: Conversation,
    private readonly prompts: Prompts,
  ) {
    this.status.name = "Emendo Permissions";
    this.status.tooltip = "Show Emendo's permissions";
    this.status.command = "emendo.permissions";
    this.status.backgroundColor = new ThemeColor("statusBarItem.warningBackground");
    conversation.onPermissionStatus((text) => {
      this.status.text = `$(unlock) Emendo: ${withoutIcons(text)}`;
      if (text) this.status.show();
      else this.status.hide();
    });
  }

  async permissions(): Promise<void> {
    const { sessionId } = this.conversation;
    const allowed = await this.server.request("emendo/permissions", { sessionId });
    const item = await pick(allowed, "Choose a permission to revoke");
    if (!item) return;
    showMessage((await this.server.request("emendo/permissions", { sessionId, revoke: [item.id] })).message);
  }

  async trust(focusPrompt: () => Promise<void>): Promise<void> {
    const { trusted, message, detail, fingerprint } = await this.server.request("emendo/trust", {});
    if (!detail) return showMessage(message);
    const choices = [
      { id: "change", label: trusted ? "Stop trusting this project" : "Trust this project" },
      { id: "leave", label: "Cancel" },
    ];
    this.prompts.ask({ title: message, detail, choices }, async (choice) => {
      if (choice !== "change") return;
      showMessage((await this.server.request("emendo/trust", { trusted: !trusted, fingerprint })).message);
    });
    await focusPrompt();
  }

  async setKey(): Promise<void> {
    const item = await pick(await this.server.request("emendo/keys", {}), "Choose a key to set");
    if (!item) return;
    const key = await window.showInputBox({
      title: `API key for ${item.label}`,
      prompt: "Leave it empty to remove the stored key.",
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

async function pick({ items, message }: Items, title: string): Promise<Item | undefined> {
  if (items.length === 0) return void showMessage(message);
  const rows = items.map((item) => ({
    item,
    label: withoutIcons(item.label),
    description: withoutIcons(item.detail),
  }));
  return (await window.showQuickPick(rows, { title, placeHolder: message, matchOnDescription: true }))?.item;
}
