import assert from "node:assert/strict";
import { it } from "node:test";
import { edit, held, read, rewrite, say } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

export function chatTests(world) {
  it("streams a reply with folded reasoning, and keeps it while the view is hidden", async () => {
    const { code, model } = world;
    await model.script([
      { reasoning: "A greeting." },
      { text: "Hello, **world**", step: 2 },
      { gate: "rest" },
      { text: " 你好" },
    ]);
    await code.send("Hi");
    await shows(code.chat.locator(".markdown strong"), /^world$/);
    await becomes(() => code.input.inputValue(), "");
    assert.equal(await code.chat.getByText("A greeting.").isVisible(), false);
    await code.chat.getByText("Reasoning").click();
    await code.chat.getByText("A greeting.").waitFor();

    await code.input.fill("a draft");
    await code.showExplorer();
    await shows(code.statusBar.locator('[id="emendo.emendo.status"]:has(.codicon-loading)'), /Emendo/);
    await model.open("rest");
    await shows(code.toasts, /has finished “Hi”/);
    await code.toasts.getByRole("button", { name: "Show" }).click();
    await shows(code.chat.locator(".turn > .markdown"), /^Hello, world 你好$/);
    await code.turnEnded();

    await code.reload("Reload Webviews");
    await shows(code.turns, /Hi[\s\S]*Hello, world 你好/);
    assert.equal(await code.input.inputValue(), "a draft");
  });

  it("does not send on the Enter that ends a composition, or on Shift+Enter", async () => {
    const { code, model } = world;
    await model.script(say("好"));
    await code.input.fill("ni");
    await code.input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await code.input.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await code.input.press("Shift+Enter");
    await code.keyboard.insertText("你好");
    await code.keyboard.press("Enter");
    await shows(code.chat.locator(".question"), /^ni\n你好$/);
    await code.turnEnded();
  });

  it("sends the selection and the mode, and settles the tool line into a summary", async () => {
    const { code, model } = world;
    await code.openFile("ask.txt", "first line\nchosen line\nlast line\n");
    await code.press("ArrowDown", "Shift+End", "Alt+m");
    await shows(code.chat.locator(".context"), /^ask.txt:2$/);
    await code.chat.getByRole("combobox").selectOption("ask");
    await model.script(
      [read("ask.txt")],
      [{ gate: "next" }, edit("ask.txt", "chosen", "other")],
      say("I cannot edit here."),
    );
    await code.send("Explain");
    await shows(code.chat.locator(".tools .live"), /^Reading ask.txt$/);
    await model.open("next");
    await code.turnEnded();
    await code.chat.getByRole("combobox").selectOption("agent");

    await gone(code.chat.locator(".live"));
    await shows(code.chat.locator(".tools summary"), /^Read 1\s+ask.txt\s+Write 1\s+ask.txt\s+1 failed$/);
    await code.chat.locator(".tools > summary").click();
    await becomes(() => code.chat.locator(".tools .failed").count(), 1);
    assert.equal(code.disk("ask.txt"), "first line\nchosen line\nlast line\n");
    assert.match(JSON.stringify((await model.requests()).at(-3).messages), /chosen line/);

    await code.newChat();
    await code.chat.locator(".context").click();
    await code.ask("And without it?");
    assert.doesNotMatch(await model.heard(), /chosen line/);
    await code.chat.locator(".context").click();
  });

  it("stops a reply, and shows a model's error", async () => {
    const { code, model } = world;
    await model.script([{ text: "Once upon" }, { gate: "never" }], [{ status: 401, body: "bad key" }]);
    await code.send("A story");
    await shows(code.turns, /Once upon/);
    await code.button("Stop").click();
    await shows(code.turns, /Stopped/);
    await code.ask("Again");
    await shows(code.chat.getByRole("alert"), /bad key/);
  });

  it("colours a code block, copies it, inserts it, and applies it as a proposal", async () => {
    const { code, model } = world;
    const [before, after] = [
      "def area(r):\n    return 3 * r * r\n",
      "def area(r):\n    return 3.14 * r * r\n",
    ];
    await code.openFile("apply.py", before);
    await model.script(say(`Try:\n\n\`\`\`python\n${after}\`\`\``), rewrite(after));
    await code.ask("Be exact");
    await code.button("Copy").click();
    await becomes(() => code.page.evaluate(() => navigator.clipboard.readText()), after);

    await shows(code.chat.locator(".code .hljs-keyword"), /^def\nreturn$/);
    await code.press("Control+End");
    await code.button("Insert at the cursor").click();
    await becomes(() => code.buffer(), before + after.trimEnd());
    await code.press("Control+z");
    await becomes(() => code.buffer(), before);

    await code.button("Apply").click();
    await shows(code.insets, /proposes[\s\S]*\+ +return 3.14/);
    assert.equal(await code.buffer(), before);
    await code.button("Keep apply.py").click();
    await becomes(() => code.disk("apply.py"), after);
    assert.equal(await code.turns.count(), 1);
  });

  it("rewinds with or without files after a preview, and redoes", async () => {
    const { code, model } = world;
    await code.openFile("rewind.txt", "one\n");
    await model.script(say("Hello."), [edit("rewind.txt", "one", "two")], say("Changed."));
    await code.ask("First");
    await code.ask("Second");
    const rewind = code.button("Rewind to before this message").nth(1);

    await rewind.click();
    await shows(code.chat.locator(".rewind"), /rewind.txt[\s\S]*-two\n\+one/);
    assert.equal(code.disk("rewind.txt"), "two\n");
    await code.button("Chat and files").click();
    await becomes(() => code.turns.count(), 1);
    await becomes(() => code.disk("rewind.txt"), "one\n");
    await becomes(() => code.input.inputValue(), "Second");

    await code.input.fill("");
    await code.command("Emendo: Redo");
    await shows(code.turns, /Hello.[\s\S]*Second[\s\S]*Changed./);
    await becomes(() => code.disk("rewind.txt"), "two\n");

    await rewind.click();
    await code.button("Chat only").click();
    await becomes(() => code.turns.count(), 1);
    assert.equal(await code.buffer(), "two\n");
  });

  it("copies a reply, tries it again, sends an edited message, and forks from a reply", async () => {
    const { code, model } = world;
    code.write("retry.txt", "one\n");
    await model.script(
      say("**First** try."),
      say("Second try."),
      [edit("retry.txt", "one", "two")],
      say("Changed."),
      say("Left alone."),
    );
    await code.ask("Try");
    await code.button("Copy the reply").click();
    await becomes(() => code.page.evaluate(() => navigator.clipboard.readText()), "**First** try.");
    await code.button("Try again").click();
    await shows(code.turns, /^Try\s+Second try.$/);
    await code.turnEnded();
    assert.doesNotMatch(await model.heard(), /First/);

    await code.ask("Change it");
    await code.button("Edit the message").last().click();
    await code.chat.locator(".editing textarea").fill("Leave it");
    await code.keyboard.press("Enter");
    await shows(code.chat.locator(".rewind"), /send again[\s\S]*retry.txt/);
    assert.equal(code.disk("retry.txt"), "two\n");
    await code.button("Chat and files").click();
    await shows(code.turns, /^Try\s+Second try.\s+Leave it\s+Left alone.$/);
    assert.equal(code.disk("retry.txt"), "one\n");
    await code.turnEnded();

    await code.button("Fork the chat from here").first().click();
    await shows(code.turns, /^Try\s+Second try.$/);
    await becomes(() => code.otherChats.count(), 1);
  });

  it("takes back the part of a reply that broke off", async () => {
    const { code, model } = world;
    await model.script(
      [{ reasoning: "Lost thought" }, ...held("Half a sent", "drop"), { drop: true }],
      say("Whole."),
    );
    await code.send("Go");
    await shows(code.turns, /Half a sent/);
    await model.open("drop");
    await code.turnEnded();
    await shows(code.turns, /^(?![\s\S]*(Half|Reasoning))[\s\S]*Whole.$/);
  });
}
