import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { say, shell } from "./support/replies.mjs";
import { serve } from "./support/site.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

const DONE = say("Done.");
const SETTINGS = '[permissions]\ncommands = ["touch *"]\n';

export function permissionTests(world) {
  const exists = (path) => existsSync(join(world.code.folder, path));
  const run = async (command) => {
    await world.model.script([shell(command)], DONE);
    await world.code.send("Run it");
  };

  it("asks before a command, and ignores a click or key that comes as the request appears", async () => {
    const { code } = world;
    await code.chat.locator("body").evaluate((body) => {
      const watcher = new MutationObserver(() => {
        const button = body.querySelector(".permission button");
        if (!button) return;
        watcher.disconnect();
        button.click();
        button.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
      });
      watcher.observe(body, { childList: true, subtree: true });
    });
    await run("touch declined.txt");
    await shows(code.request, /touch declined.txt/);
    await gone(code.request.locator('[aria-disabled="true"]'));
    await code.keyboard.type("1 ");
    assert.equal(await code.input.inputValue(), "1 ");
    await code.answer("Decline");
    await shows(code.turns, /Done/);
    await gone(code.request);
    assert.equal(exists("declined.txt"), false);
  });

  it("shows a long script whole from its start, with hidden characters named", async () => {
    const { code } = world;
    const rest = `\n${"echo '<b>filler</b>'\n".repeat(80)}echo last`;
    await run(`touch long.txt # \u001b[2K\u202e\u{e0041}中\r${rest}`);
    const detail = code.request.locator("pre");
    assert.ok((await detail.textContent()).includes(`touch long.txt # ^[[2K<U+202E><U+E0041>中^M${rest}`));
    assert.ok(await detail.evaluate((pre) => pre.scrollHeight === pre.clientHeight));
    await becomes(() => code.request.evaluate((card) => card.getBoundingClientRect().top >= 0), true);
    await code.answer("Decline");
    await code.turnEnded();
  });

  it("is answered by keyboard, sends a reason, and stays open on backing out of it", async () => {
    const { code } = world;
    await code.openFile("keys.txt", "text\n");
    await run("touch reason.txt");
    await code.request.locator('[aria-disabled="false"]').first().waitFor();
    await code.press("Alt+a");
    await code.chat.locator(".permission:focus").waitFor();
    await code.keyboard.press("ArrowUp");
    await code.keyboard.press("Enter");
    await code.page.locator(".quick-input-box input:focus").press("Escape");
    await code.quickInput.waitFor({ state: "hidden" });

    await code.press("Alt+a");
    await code.chat.locator(".permission:focus").waitFor();
    await code.keyboard.press(`${await code.request.getByRole("button").count()}`);
    await code.quickInput.fill("先跑测试");
    await code.keyboard.press("Enter");
    await code.turnEnded();
    assert.match(await world.model.heard(), /先跑测试/);
    assert.equal(exists("reason.txt"), false);
  });

  it("says that a hidden chat waits, and leaves the typist alone", async (test) => {
    const { code, model } = world;
    const url = `${await serve(test, (_, response) => response.end("A local page"))}/page`;
    await code.openFile("typing.txt", "");
    await model.script(
      [{ gate: "hidden" }, { call: "call_tool", arguments: { name: "fetch", arguments: { url } } }],
      DONE,
    );
    await code.send("Fetch it");
    await code.showExplorer();
    await code.press("a");
    await model.open("hidden");
    await shows(code.toasts, /waiting for your permission/);
    await shows(code.statusBar, /Emendo is waiting/);
    await code.keyboard.type("1");
    await becomes(() => code.buffer(), "a1");

    await code.toasts.getByRole("button", { name: "Show" }).click();
    await shows(code.request, new RegExp(url));
    await code.answer("Allow once");
    await code.turnEnded();
    assert.match(await world.model.heard(), /A local page/);
    await gone(code.statusBar.getByText("Emendo is waiting"));
  });

  it("shows the last lines of a running command, and folds them away", async () => {
    const { code, model } = world;
    await run(
      "seq 100 200; printf 'old\\r\\033[32m<b>end</b>\\033[0m\\n'; until test -e stop; do sleep 0.1; done",
    );
    await shows(code.chat.locator(".output"), /^194\n(\d+\n){6}<b>end<\/b>$/);
    await model.script([{ gate: "folded" }, ...DONE]);
    code.write("stop", "");
    await gone(code.chat.locator(".output"));
    await model.open("folded");
    await code.turnEnded();
  });

  it("shows that everything is allowed until it is revoked, and only in its own chat", async () => {
    const { code } = world;
    const warning = code.statusBar.locator(".warning-kind").filter({ hasText: /everything/i });
    const allowEverything = async () => {
      await run("touch everything.txt");
      await code.answer("everything this session");
      await code.turnEnded();
      await warning.waitFor();
    };
    await allowEverything();
    await warning.click();
    await code.pickerRow(/everything/i).click();
    await gone(warning);
    await allowEverything();
    await code.command("Emendo: New Chat");
    await gone(warning);
  });

  it("does not ask for a read-only command, nor for a pattern until it is revoked", async () => {
    const { code, model } = world;
    await run("touch always.txt");
    await code.answer("Always allow");
    await code.turnEnded();
    await model.script([shell("touch always.txt"), shell("ls")], DONE);
    await code.ask("Again");
    await code.command("Emendo: Permissions");
    await code.pickerRow("touch").click();
    await code.shown.waitFor();
    await run("touch always.txt");
    await code.answer("Decline");
    await code.turnEnded();
  });

  it("trusts the project for what was shown, and takes that back", async (test) => {
    const { code } = world;
    test.after(() => rmSync(join(code.folder, ".emendo"), { recursive: true }));
    await code.command("Emendo: Trust Project");
    await shows(code.toasts, /nothing to trust/);
    code.write(".emendo/config.toml", SETTINGS);
    await run("touch trusted.txt");
    await shows(code.request, /commands = \["touch \*"\]/);
    await code.answer("Trust");
    await code.turnEnded();
    assert.ok(exists("trusted.txt"));

    await code.command("Emendo: Trust Project");
    await code.answer("Stop trusting");
    await shows(code.toasts, /is not trusted/);
    await code.command("Emendo: Trust Project");
    await shows(code.request, /touch \*[\s\S]*Trust this project/);
    code.write(".emendo/config.toml", `${SETTINGS}# More\n`);
    await code.answer("Trust this project");
    await shows(code.toasts, /changed/);
    await code.command("Emendo: Trust Project");
    await shows(code.request, /# More/);
    await code.answer("Trust this project");
    await gone(code.request);
    await run("touch again.txt");
    await code.turnEnded();
    assert.ok(exists("again.txt"));
  });

  // Only on Linux can the test keep the server away from the developer's own keychain.
  if (process.platform !== "linux") return;
  it("masks a key, leaves it in no log, and shows a failure to store it", async () => {
    const { code, root } = world;
    const key = "sk-not-for-the-log";
    const setLogLevel = async (level) => {
      await code.command("Developer: Set Log Level...");
      await code.pickerRow(level).click();
    };
    await setLogLevel("Trace");
    await code.command("Emendo: Set API Key");
    await code.pickerRow("compatible").click();
    await code.page.locator('.quick-input-box input[type="password"]').fill(key);
    await code.keyboard.press("Enter");
    await shows(code.toasts, /keychain/);

    const filesWith = (text) =>
      readdirSync(root, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
        .map((entry) => entry.name);
    await becomes(() => filesWith("emendo/keys is not traced").includes("Emendo.log"), true);
    assert.deepEqual(filesWith(key), []);
    await setLogLevel("Info");
  });
}
