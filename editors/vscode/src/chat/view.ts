import {
  commands,
  EventEmitter,
  env,
  l10n,
  Uri,
  type Webview,
  type WebviewView,
  type WebviewViewProvider,
} from "vscode";
import type { FromView, ToView } from "./messages";

/** The chat's webview, which VS Code creates when it is first shown and can destroy at any time. */
export class ChatView implements WebviewViewProvider {
  static readonly id = "emendo.panel";

  private readonly received = new EventEmitter<FromView>();
  readonly onMessage = this.received.event;

  private view: WebviewView | undefined;
  private listening = false;
  private undelivered: ToView[] = [];

  constructor(private readonly extensionUri: Uri) {}

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: WebviewView): void {
    this.view = view;
    this.listening = false;
    const { webview } = view;
    const dist = Uri.joinPath(this.extensionUri, "dist");
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    webview.onDidReceiveMessage((message: FromView) => {
      this.listening = true;
      this.received.fire(message);
      if (message.type === "ready") for (const held of this.undelivered.splice(0)) this.post(held);
    });
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    webview.html = page(webview, dist);
  }

  /** For state, which is posted afresh to a webview that loads later. */
  post(message: ToView): void {
    if (this.listening) void this.view?.webview.postMessage(message);
  }

  /** For what is said only once, and so waits for a webview. */
  deliver(message: ToView): void {
    if (this.view && this.listening) this.post(message);
    else this.undelivered.push(message);
  }

  async focus(type: "focus" | "focusPrompt" = "focus"): Promise<void> {
    await commands.executeCommand(`${ChatView.id}.focus`);
    this.deliver({ type });
  }
}

function page(webview: Webview, dist: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(dist, name));
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="${l10n.bundle ? env.language : "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset("style.css")}">
</head>
<body data-l10n="${encodeURIComponent(JSON.stringify(l10n.bundle ?? {}))}">
<script nonce="${nonce}" src="${asset("main.js")}"></script>
</body>
</html>`;
}
