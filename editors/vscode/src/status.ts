import { Disposable, StatusBarAlignment, window } from "vscode";
import type { Conversation } from "./chat/conversation";
import type { Changes } from "./review/changes";
import type { Server } from "./server";
import { t } from "./text";

/** Emendo's place in the status bar: whether it works, and how many changes await review. */
export function showStatus(server: Server, conversation: Conversation, changes: Changes): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "Emendo";
  const draw = () => {
    const { model, usage } = conversation.current.status;
    const hunks = changes.files.reduce(
      (sum, { uri, hunks, binary }) => sum + (binary ? hunks : changes.hunksIn(uri)).length,
      0,
    );
    const [icon, state] = !server.running
      ? ["debug-disconnect", t("The server is not running. Click to start it")]
      : conversation.tabs.all.some(({ busy }) => busy)
        ? ["loading~spin", t("Working…")]
        : ["sparkle", t("Open the chat")];
    const review = hunks === 0 ? "" : hunks === 1 ? t("1 change") : t("{0} changes", hunks);
    const text = `$(${icon}) Emendo${review && ` · ${review}`}`;
    const tooltip = [state, model, usage].filter(Boolean).join("\n");
    // This runs for every word of a reply, and each setting of the item is a message to the window.
    if (item.text === text && item.tooltip === tooltip) return;
    item.text = text;
    item.tooltip = tooltip;
    item.command = server.running ? "emendo.chat" : "emendo.restart";
    item.accessibilityInformation = {
      label: ["Emendo", review, state].filter(Boolean).join(", "),
      role: "button",
    };
  };
  draw();
  item.show();
  return Disposable.from(
    item,
    server.onStart(draw),
    server.onStop(draw),
    conversation.onChange(draw),
    changes.onChange(draw),
  );
}
