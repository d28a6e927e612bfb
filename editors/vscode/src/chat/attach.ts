import { basename, extname, isAbsolute } from "node:path";
import { Uri, window, workspace } from "vscode";
import { t } from "../text";
import { MAX_IMAGE_MB } from "./messages";
import type { ChatView } from "./view";

const ATTACHABLE = ["png", "jpg", "jpeg", "gif", "webp"];

/** Images are read for the webview, which cannot reach files. Anything else is named with `@`. Without `uris`, asks. */
export async function attach(view: ChatView, uris?: readonly Uri[]): Promise<void> {
  const files =
    uris ??
    (await window.showOpenDialog({
      title: t("Attach images"),
      canSelectMany: true,
      filters: { [t("Images")]: ATTACHABLE },
    }));
  if (!files) return;
  for (const file of files) {
    // A Node.js buffer would reach the webview as JSON.
    if (ATTACHABLE.includes(endingOf(file)))
      view.deliver({ type: "attach", name: basename(file.fsPath), bytes: new Uint8Array(await read(file)) });
    else view.deliver({ type: "append", text: mentionOf(file) });
  }
  await view.focus();
}

/** An image that a reply names, as a `data:` URL. Nothing outside the workspace is looked at. */
export async function workspaceImage(path: string): Promise<string | undefined> {
  const places = isAbsolute(path)
    ? [Uri.joinPath(Uri.file(path), ".")]
    : (workspace.workspaceFolders ?? []).map(({ uri }) => Uri.joinPath(uri, path));
  for (const file of places) {
    const ending = endingOf(file);
    if (!workspace.getWorkspaceFolder(file) || ![...ATTACHABLE, "svg"].includes(ending)) continue;
    const bytes = await read(file).catch(() => undefined);
    const type = ending === "svg" ? "svg+xml" : ending;
    if (bytes) return `data:image/${type};base64,${Buffer.from(bytes).toString("base64")}`;
  }
  return undefined;
}

/** The server's relative paths start from the first folder. */
function mentionOf(file: Uri): string {
  const path =
    workspace.getWorkspaceFolder(file)?.index === 0 ? workspace.asRelativePath(file, false) : file.fsPath;
  return /^[\w./-]+$/.test(path) ? `@${path}` : `@"${path}"`;
}

async function read(file: Uri): Promise<Uint8Array> {
  if ((await workspace.fs.stat(file)).size > MAX_IMAGE_MB * 2 ** 20)
    throw new Error(
      t("{0} is larger than {1} MB. Attach a smaller image.", basename(file.fsPath), MAX_IMAGE_MB),
    );
  return workspace.fs.readFile(file);
}

function endingOf(file: Uri): string {
  return extname(file.path).slice(1).toLowerCase();
}
