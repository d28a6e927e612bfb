import { basename } from "node:path";
import { Uri, window, workspace } from "vscode";
import { t } from "../text";
import { MAX_IMAGE_MB } from "./messages";
import type { ChatView } from "./view";

/** Reads images for the webview, which cannot reach files. Without `uris`, asks which. */
export async function attachImages(view: ChatView, uris?: string[]): Promise<void> {
  const files =
    uris?.map((uri) => Uri.parse(uri)) ??
    (await window.showOpenDialog({
      title: t("Attach images"),
      canSelectMany: true,
      filters: { [t("Images")]: ["png", "jpg", "jpeg", "gif", "webp"] },
    }));
  if (!files) return;
  for (const file of files) {
    const name = basename(file.fsPath);
    if ((await workspace.fs.stat(file)).size > MAX_IMAGE_MB * 2 ** 20)
      throw new Error(t("{0} is larger than {1} MB. Attach a smaller image.", name, MAX_IMAGE_MB));
    // A Node.js buffer would reach the webview as JSON.
    view.deliver({ type: "attach", name, bytes: new Uint8Array(await workspace.fs.readFile(file)) });
  }
  await view.focus();
}
