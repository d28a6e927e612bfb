import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { isAccessible } from "./support/accessibility.mjs";
import { say, tool } from "./support/replies.mjs";
import { gone, shows } from "./support/wait.mjs";

const MANIFEST = `
[tools.tickets]
description = "Lists tickets"
run = ["node", "tickets.mjs"]

[[buttons]]
label = "My <b>tickets</b>"
icon = "bug"
send = "List my tickets"
`;
const CARD = {
  title: "Tickets",
  text: "**Two** are open",
  actions: [{ label: "Close both", send: "Close them" }],
};

export function pluginTests(world) {
  it("switches a rule off in its manager, and lists a memory in its own", async (test) => {
    const { code, model, root } = world;
    test.after(() => rmSync(join(root, "home/rules"), { recursive: true }));
    code.write("../home/rules/haiku.md", "Answer in a haiku.\n");
    await code.command("Emendo: Rules");
    await code.pickerRow("haiku").click();
    await code.pickerRow("Switch off").click();
    await shows(code.shown.last(), /haiku.* off/);
    await model.script(say("Hello."));
    await code.ask("Hi");
    assert.doesNotMatch(await model.heard(), /haiku/);

    await code.enter("/remember The walrus service runs on Fly");
    await shows(code.shown.last(), /Saved as memory/);
    await code.command("Emendo: Memory");
    await code.pickerRow(/facts/i).click();
    await code.pickerRow("walrus").click();
    await code.pickerRow("Switch off").waitFor();
    await code.keyboard.press("Escape");
  });

  it("shows a plugin's button and card, restores the card, and drops the button with its plugin", async (test) => {
    const { code, model, root } = world;
    const plugin = "../home/plugins/desk";
    test.after(() => rmSync(join(root, "home/plugins"), { recursive: true }));
    code.write(`${plugin}/plugin.toml`, MANIFEST);
    code.write(`${plugin}/tickets.mjs`, `console.log('${JSON.stringify({ text: "2", card: CARD })}')`);
    await model.script(say("Hello."), [tool("plugin__desk__tickets", {})], say("Two."), say("Closed."));
    await code.ask("Hi");
    await code.input.fill("A draft");
    await code.chat.getByTitle("List my tickets").filter({ hasText: "My <b>tickets</b>" }).click();
    await code.answer("Allow once");
    await shows(code.turns.nth(1), /^List my tickets[\s\S]*Tickets\s+Two are open\s+Close both\s+Two.$/);
    assert.equal(await code.input.inputValue(), "A draft");
    await code.turnEnded();
    await isAccessible(code);

    await code.reload("Reload Webviews");
    await code.chat.locator(".buttons .codicon-bug").waitFor();
    await code.button("Close both").click();
    await shows(code.turns.nth(2), /^Close them\s+Closed.$/);
    await code.enter("/plugins off desk");
    await gone(code.chat.locator(".buttons"));
  });
}
