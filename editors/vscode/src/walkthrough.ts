import { setTimeout as sleep } from "node:timers/promises";
import { commands } from "vscode";
import { callBack, watchingUser } from "./chat/attention";

/** VS Code can wait five seconds for its experiments before it takes in a walkthrough. */
const LOADING_MS = 6000;
const POLL_MS = 50;

export async function openWalkthrough(extensionId: string): Promise<void> {
  const id = `${extensionId}#start`;
  const [, isAway] = await watchingUser(load(id));
  if (!isAway || (await callBack())) await commands.executeCommand("workbench.action.openWalkthrough", id);
}

/**
 * VS Code loads the extensions' walkthroughs only when one is first asked for, and meanwhile opens its own.
 * Unticking a step starts the loading unseen, and fails until it is over. This step shows only while it is undone.
 */
async function load(id: string): Promise<void> {
  const isLoaded = () =>
    commands.executeCommand("welcome.markStepIncomplete", `${id}#folder`).then(
      () => true,
      () => false,
    );
  const deadline = Date.now() + LOADING_MS;
  while (!(await isLoaded()) && Date.now() < deadline) await sleep(POLL_MS);
}
