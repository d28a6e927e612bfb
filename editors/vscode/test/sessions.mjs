import assert from "node:assert/strict";
import { it } from "node:test";
import { held, read, say, shell } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

export function sessionTests(world) {
  const rename = async (title) => {
    const { code } = world;
    await shows(code.title, /^A scripted title$/);
    await code.title.dblclick();
    await becomes(() => code.quickInput.inputValue(), "A scripted title");
    await code.answerBox(title);
    await becomes(() => code.title.innerText(), title);
  };

  it("titles and renames a chat, finds it by its words, and has every tab after the window reloads", async () => {
    const { code, model } = world;
    await model.script(say("Pears ripen."));
    await code.ask("About pears");
    await rename("梨 $(bug)");
    await code.newChat();
    await shows(code.title, /^New chat$/);
    await gone(code.chat.locator(".usage"));
    await code.titleButton("Open a Past Chat").click();
    await code.quickInput.fill("no such words");
    await code.pickerRow("No chat found").waitFor();
    await code.quickInput.fill("ripen");
    await code.pickerRow(/梨 \$.\(bug\)/).click();
    await shows(code.turns, /^About pears\s+Pears ripen.$/);

    await code.newChat();
    code.write("pears.txt", "ripe\n");
    await model.script([{ reasoning: "Look first." }, read("pears.txt")], say("Ripe."));
    for (const number of [1, 2, 3, 4, 5, 6]) await code.ask(`Question ${number}`);
    await code.reload("Reload Window");
    await shows(code.turns.first(), /^Question 1\s+Reasoning\s+Read 1\s+pears.txt\s+Ripe.$/);
    await gone(code.chat.locator(".live"));
    await code.otherChats.getByText("梨").click();
    await shows(code.turns, /^About pears\s+Pears ripen.$/);
    await code.ask("And then?");
    assert.match(await model.heard(), /Pears ripen/);
  });

  it("lets a chat work on while another is shown, and keeps them apart", async () => {
    const { code, model } = world;
    await model.script(
      [...held("Alpha one,", "two", " two,"), { gate: "three" }, { text: " three." }, { gate: "end" }],
      say("Beta reply."),
    );
    await code.send("Alpha");
    await shows(code.turns, /Alpha one/);
    await code.enter("Alpha later");
    await code.input.fill("Alpha unsent");
    await code.newChat();
    await becomes(() => code.input.inputValue(), "");
    await shows(code.otherChats, /^Alpha$/);
    await code.otherChatIs("Working");
    await gone(code.waiting);
    await model.open("two");
    await code.ask("Beta");
    await shows(code.turns, /^Beta\s+Beta reply.$/);

    await code.otherChats.click();
    await shows(code.chat.locator('.turn[aria-busy="true"]'), /^Alpha\s+Alpha one, two,$/);
    await shows(code.waiting, /Alpha later/);
    await becomes(() => code.input.inputValue(), "Alpha unsent");
    await code.chat.locator(".chat:not(.current) > .icon").click();
    await gone(code.otherChats);
    await model.open("three");
    await shows(code.turns, /^Alpha\s+Alpha one, two, three.$/);
    await code.newChat();
    await code.chat.locator(".chat:not(.current) > .icon").click();
    await gone(code.otherChats);
    await model.open("end");
    await code.otherChatIs("Done");
    await shows(code.toasts, /has finished/);
    await gone(code.turns);
  });

  it("points to a hidden chat's request, and keeps its failure and its waiting message for it", async () => {
    const { code, model } = world;
    await model.script(
      [...held("Wait.", "ask"), shell("touch elsewhere.txt")],
      [{ gate: "fail" }, { status: 401, body: "bad key" }],
    );
    await code.send("Gamma");
    await shows(code.turns, /Wait/);
    await code.enter("Gamma later");
    await code.newChat();
    await model.open("ask");
    await code.otherChatIs("Waiting for your answer");
    await gone(code.request);
    await code.statusBar.getByText("Emendo is waiting").click();
    await shows(code.request, /touch elsewhere.txt/);
    await shows(code.turns, /Gamma/);
    await code.answer("Decline");
    await gone(code.request);

    await code.newChat();
    await model.open("fail");
    await code.otherChatIs("Failed");
    assert.equal(await code.input.inputValue(), "");
    await code.otherChats.click();
    await shows(code.chat.getByRole("alert"), /bad key/);
    await becomes(() => code.input.inputValue(), "Gamma later");
  });

  it("forks, exports, deletes, imports and rewinds a chat by command", async () => {
    const { code, model } = world;
    await model.script(say("Reply one."), say("Reply two."));
    await code.ask("Delta one");
    await code.ask("Delta two");
    await code.command("Emendo: Fork Chat");
    await code.pickerRow("Delta one").click();
    await shows(code.turns, /^Delta one\s+Reply one.$/);
    await code.enter("/export delta.json");
    await code.tabs.getByText("delta.json").waitFor();
    await code.command("Emendo: Delete Chat");
    await code.pickerRow("For good").click();
    await gone(code.turns);

    await becomes(() => code.otherChats.count(), 1);

    await code.command("Emendo: Import Chat");
    await code.answerBox("missing.json");
    await shows(code.page.locator(".quick-input-message"), /missing.json/);
    await code.answerBox("delta.json");
    await shows(code.turns, /^Delta one\s+Reply one.$/);
    await code.enter("/rewind 1 chat");
    await gone(code.turns);
    await becomes(() => code.input.inputValue(), "Delta one");
  });
}
