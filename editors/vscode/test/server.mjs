import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { edit, heldEdit, say } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

export function serverTests(world) {
  it("restarts a server that dies mid-edit, and goes on with the conversation", async () => {
    const { code, model, vscode } = world;
    await code.openFile("crash.txt", "one\n-\n-\ntwo\n");
    await model.script([edit("crash.txt", "one", "ONE")], [heldEdit("crash.txt", "two", "TWO MORE", "TWO")]);
    await code.send("Before the crash");
    await shows(code.insets, /writing[\s\S]*TWO/);
    await code.enter("Queued at the crash");
    await shows(code.waiting, /Queued at the crash/);
    // The path is that of this run's own copy of the extension.
    process.kill(
      Number(execFileSync("pgrep", ["-f", `^${vscode.program} lsp`], { encoding: "utf8" })),
      "SIGKILL",
    );
    await shows(code.chat.getByRole("alert"), /server stopped/);
    await becomes(() => code.input.inputValue(), "Queued at the crash");
    await gone(code.waiting);
    await gone(code.insets.filter({ hasText: "writing" }));

    await model.script(say("Still here."));
    await code.ask("After the crash");
    await shows(code.turns, /Still here/);
    assert.match(await model.heard(), /Before the crash/);
    await code.insetButton("Undo").click();
    await becomes(() => code.disk("crash.txt"), "one\n-\n-\ntwo\n");
  });

  it("says that the program is missing, and keeps the message until it can be sent", async () => {
    const { code, model, root, vscode } = world;
    const program = join(root, "installed later");
    vscode.setServerPath(program);
    await shows(code.toasts, /cannot run .*installed later/);
    await code.statusBar.locator(".codicon-debug-disconnect").waitFor();
    await code.input.fill("Do not lose me");
    await code.input.press("Enter");
    await shows(code.chat.getByRole("alert"), /emendo.serverPath/);
    assert.equal(await code.input.inputValue(), "Do not lose me");

    symlinkSync(vscode.program, program);
    await model.script(say("Got it."));
    await code.input.press("Enter");
    await shows(code.turns, /Do not lose me\s+Got it/);
    await gone(code.chat.getByRole("alert"));
  });
}
