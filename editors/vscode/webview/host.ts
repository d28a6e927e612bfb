import { useLayoutEffect } from "preact/hooks";
import type { FromView, ToView } from "../src/chat/messages";
import type { Mode } from "../src/protocol";

/** What VS Code keeps for the webview when it is destroyed or the window reloads. */
export type Saved = { text: string; mode: Mode };

const vscode = acquireVsCodeApi<Saved>();

export function post(message: FromView): void {
  vscode.postMessage(message);
}

/** Listens for the life of the component, with the listener of its first render. */
export function useHost(listener: (message: ToView) => void): void {
  useLayoutEffect(() => {
    const receive = (event: MessageEvent<ToView>) => listener(event.data);
    window.addEventListener("message", receive);
    return () => window.removeEventListener("message", receive);
  }, []);
}

export function loadDraft(): Saved {
  return vscode.getState() ?? { text: "", mode: "agent" };
}

export function saveDraft(draft: Saved): void {
  vscode.setState(draft);
}
