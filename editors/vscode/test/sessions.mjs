import assert from "node:assert/strict";
import { it } from "node:test";
import { held, say, shell } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

export function sessionTests(world) {
  const rename = async (title) => {
    const { code } = world;
    await shows(code.title, /^A scripted title$/);
    await code.title.click();
    await becomes(() => code.quickInput.inputValue(), "A scripted title");
    await code.answerBox(title);
    await becomes(() => code.title.innerText(), title);
  };

  it("titles and renames a chat, finds it in the history, and has it after the window reloads", async () => {
    const { code, model } = world;
    await model.script(say("Pears ripen."));
    await code.ask("About pears");
    await rename("梨 $(bug)");
    await code.newChat();
    await gone(code.title);
    await gone(code.chat.locator(".usage"));
    await code.titleButton("Open a Past Chat").click();
    await code.pickerRow(/梨 \$.\(bug\)/).click();
    await shows(code.turns, /^About pears\s+Pears ripen.$/);

    await code.chat.locator("body").evaluate((body) => body.classList.add("stale"));
    await code.command("Developer: Reload Window");
    await code.chat.locator("body:not(.stale) .usage").waitFor();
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
    await code.newChat();
    await shows(code.otherChats, /^Alpha\s+Working/);
    await gone(code.waiting);
    await model.open("two");
    await code.ask("Beta");
    await shows(code.turns, /^Beta\s+Beta reply.$/);

    await code.otherChats.click();
    await shows(code.chat.locator('.turn[aria-busy="true"]'), /^Alpha\s+Alpha one, two,$/);
    await shows(code.waiting, /Alpha later/);
    await gone(code.otherChats);
    await model.open("three");
    await shows(code.turns, /^Alpha\s+Alpha one, two, three.$/);
    await code.newChat();
    await model.open("end");
    await shows(code.otherChats, /Finished/);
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
    await shows(code.otherChats, /^Gamma\s+Needs permission$/);
    await gone(code.request);
    await code.statusBar.getByText("Emendo is waiting").click();
    await shows(code.request, /touch elsewhere.txt/);
    await shows(code.turns, /Gamma/);
    await code.answer("Decline");
    await gone(code.request);

    await code.newChat();
    await model.open("fail");
    await shows(code.otherChats, /Failed/);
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

    await code.command("Emendo: Import Chat");
    await code.answerBox("missing.json");
    await shows(code.chat.getByRole("alert"), /missing.json/);
    await becomes(() => code.input.inputValue(), "/import missing.json");
    await code.enter("/import delta.json");
    await shows(code.turns, /^Delta one\s+Reply one.$/);
    await code.enter("/rewind 1 chat");
    await gone(code.turns);
    await becomes(() => code.input.inputValue(), "Delta one");
  });
}
