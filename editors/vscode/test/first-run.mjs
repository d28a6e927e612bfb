import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { offerLocalModel } from "./support/installer.mjs";
import { rewrite, say } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";
import { Workbench } from "./support/workbench.mjs";

export function firstRunTests(world) {
  const step = ({ page }, id) => page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
  /** Lists in the page's `tours` the first step of each walkthrough, each time that one opens. */
  const noteTours = ({ page }) =>
    page.evaluate(() => {
      window.tours = [];
      let last;
      new MutationObserver(() => {
        const shown = document.querySelector(".getting-started-step")?.dataset.stepId;
        if (shown && shown !== last) window.tours.push(shown);
        last = shown;
      }).observe(document.body, { subtree: true, childList: true });
    });
  /** A window with no model, at the walkthrough's first question. */
  const arrive = async (test, folder, settings = "") => {
    world.configure(settings);
    test.after(() => world.configure());
    const code = await Workbench.openUntrusted(world.browser, world.vscode.url, join(world.root, folder));
    test.after(() => code.close(test.name));
    await code.page.locator('.activitybar a[aria-label^="Explorer"]').waitFor();
    assert.equal(await code.chatIcon.count(), 0);
    await code.trustAndOpenChat();
    await code.button("Connect a model").waitFor();
    await noteTours(code);
    await code.button("Take the tour").click();
    await step(code, "connect").locator(".monaco-button").click();
    return code;
  };
  const giveKeyAndModel = async (code) => {
    // Only on Linux can the test keep the server away from the developer's own keychain.
    if (process.platform === "linux") {
      await code.pickerRow("Enter a key").click();
      await code.page.locator('.quick-input-box input[type="password"]').waitFor();
      await code.answerBox("sk-a-newcomers-key");
    } else await code.pickerRow("needs no key").click();
    // The scripted model lists no models, as some relays do.
    await code.pickerRow("Type the model's name").click();
    await code.answerBox("m");
  };
  const makeFirstEdit = async (code) => {
    await step(code, "connect").locator(".complete").waitFor();
    await gone(code.button("Connect a model"));
    await code.openFile("first.py", "greeting = 'hi'\n");
    await code.press("Shift+End");
    await code.inlineEdit("Say hello");
    await code.insetButton("Keep").click();
    await becomes(() => code.disk("first.py"), "greeting = 'hello'\n");
  };

  it("waits for trust in the folder, and walks a newcomer through a relay to a first edit, and on to a provider", async (test) => {
    const { model } = world;
    const code = await arrive(test, "newcomer", `[providers.deepseek]\nbase_url = "${model.url}"`);
    await code.pickerRow("A relay").click();
    await code.answerBox(model.url);
    await model.script(say("OK"), rewrite("greeting = 'hello'\n"));
    await giveKeyAndModel(code);
    await shows(code.shown, /answered/);
    assert.doesNotMatch(await code.chat.locator("body").innerHTML(), /sk-a-newcomer/);
    await makeFirstEdit(code);
    assert.deepEqual(await code.page.evaluate(() => window.tours), ["emendo.emendo#start#connect"]);

    await model.script([{ status: 401, body: "bad key" }], say("OK"));
    await code.command("Emendo: Connect a Model");
    await code.pickerRow("DeepSeek").click();
    await giveKeyAndModel(code);
    await shows(code.shown, /bad key/);
    await code.pickerRow("Try again").click();
    await shows(code.shown, /deepseek\/m is ready/);
  });

  it("leaves the keys with a user who goes back to their code while a command runs", async (test) => {
    const { model } = world;
    const code = await arrive(test, "impatient");
    await code.pickerRow("A relay").click();
    await code.answerBox(model.url);
    await model.script([{ gate: "bad" }, { status: 401, body: "bad key" }], [{ gate: "good" }, ...say("OK")]);
    await giveKeyAndModel(code);
    await code.openFile("notes.txt", "");
    let typed = "";
    const type = async (words) => {
      await code.keyboard.type(words, { delay: 80 });
      typed += words;
      await becomes(() => code.buffer(), typed);
    };
    const typeThrough = async (gate, answer) => {
      await code.press("End");
      await type("before ");
      await model.open(gate);
      await shows(code.shown, answer);
      await type("and after it ");
    };
    await typeThrough("bad", /bad key/);
    await code.photograph("A command waits for a user who is typing");
    await code.toasts.filter({ hasText: "ready to go on" }).getByRole("button", { name: "Show" }).click();
    await code.pickerRow("Try again").click();
    await typeThrough("good", /answered/);
  });

  it("installs the local model once its size is agreed, resumes a stopped download, and edits with it", async (test) => {
    const downloads = await offerLocalModel(test, world);
    const code = await arrive(test, "offline");
    const agree = async (begun) => {
      await code.pickerRow("Install a local model").click();
      await code.pickerRow("Choose something else").waitFor();
      await shows(code.shown, /download .*8 MB/);
      await code.photograph("The size of the local model");
      assert.equal(downloads.length, begun);
      await code.pickerRow(/^Install/).click();
    };
    await agree(0);
    await shows(code.toasts, /Downloading .* 50%/);
    await code.toasts.filter({ hasText: "Downloading" }).getByRole("button", { name: "Cancel" }).click();
    await shows(code.shown, /Stopped/);

    await step(code, "connect").locator(".monaco-button").click();
    await agree(1);
    await shows(code.shown, /local\/\S+ is ready/);
    assert.ok(downloads.length === 2 && downloads[1] > 0, `Downloads began at ${downloads}`);
    await gone(code.toasts);
    await shows(code.chat.locator(".status .model"), /^local\//);
    await makeFirstEdit(code);
  });
}
