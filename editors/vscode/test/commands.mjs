import assert from "node:assert/strict";
import { it } from "node:test";
import { held, say } from "./support/replies.mjs";
import { becomes, eventually, gone, shows } from "./support/wait.mjs";

export function commandTests(world) {
  it("completes a command by keyboard, but not during a composition, and shows what it says", async () => {
    const { code } = world;
    const chosen = code.completions.and(code.chat.locator('[aria-selected="true"]'));
    await code.input.pressSequentially("/");
    await shows(code.completions, /\/help/);
    const labels = await code.completions.allInnerTexts();
    await code.keyboard.press("ArrowUp");
    await becomes(() => chosen.innerText(), labels.at(-1));
    await code.keyboard.press("Escape");
    await gone(code.completions);

    await code.input.fill("、hel");
    await shows(chosen, /^\/help/);
    await code.input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    assert.equal(await code.input.inputValue(), "、hel");
    await code.keyboard.press("Enter");
    await becomes(() => code.input.inputValue(), "/help ");
    await code.keyboard.press("Enter");
    await shows(code.shown, /\/sessions/);
    await becomes(() => code.input.inputValue(), "");
    await code.button("Close").click();
    await gone(code.shown);
  });

  it("completes a file in the middle of a message, from the list for what was last typed", async () => {
    const { code } = world;
    code.write("mention/pear.txt", "");
    code.write("mention/苹果.txt", "");
    // The server's listing catches up with new files as keys are pressed.
    await eventually(async () => {
      await code.input.fill("See please");
      for (const _ of "please") await code.keyboard.press("ArrowLeft");
      await code.keyboard.insertText("@苹果");
      await code.completions.getByText("苹果.txt").waitFor({ timeout: 1000 });
    });
    // In one task, so that Tab comes before any answer.
    await code.input.evaluate((input) => {
      input.setSelectionRange(5, 7);
      document.execCommand("insertText", false, "pear");
      input.dispatchEvent(new KeyboardEvent("keydown", { key: "Tab", bubbles: true }));
    });
    await becomes(() => code.input.inputValue(), "See @mention/pear.txt please");
    await gone(code.completions);
  });

  it("takes a click on a list that is behind the typing, if the row is still offered", async () => {
    const { code } = world;
    const typeAndClick = async (typed, label) => {
      await code.input.fill("");
      await gone(code.completions);
      await code.input.fill("/");
      // In one task, so that the click comes before any answer.
      await code.completions
        .filter({ hasText: label })
        .first()
        .evaluate((row, text) => {
          document.execCommand("insertText", false, text);
          row.dispatchEvent(new MouseEvent("mousedown", { bubbles: true, cancelable: true }));
        }, typed);
    };
    await typeAndClick("hel", /^\/sessions/);
    await gone(code.completions.filter({ hasText: /^\/sessions/ }));
    await shows(code.completions, /^\/help/);
    assert.equal(await code.input.inputValue(), "/hel");
    await typeAndClick("s", /^\/sessions/);
    await becomes(() => code.input.inputValue(), "/sessions ");
  });

  it("recalls earlier messages with the arrows, and leaves a changed one alone", async () => {
    const { code } = world;
    await code.ask("First");
    await code.ask("Second");
    const walk = [
      ["ArrowUp", "Second"],
      ["ArrowUp", "First"],
      ["ArrowDown", "Second"],
      ["ArrowDown", ""],
      ["ArrowUp", "Second"],
      ["!", "Second!"],
      ["ArrowUp", "Second!"],
    ];
    for (const [key, text] of walk) {
      await code.keyboard.press(key);
      await becomes(() => code.input.inputValue(), text);
    }
  });

  it("keeps a command that fails, and sends a path as a message", async () => {
    const { code, model } = world;
    await code.input.fill("/import no-such-file.md");
    await code.input.press("Enter");
    await shows(code.chat.getByRole("alert"), /no-such-file.md/);
    assert.equal(await code.input.inputValue(), "/import no-such-file.md");

    await model.script(say("A path."));
    await code.ask("/usr/bin/env is what?");
    await shows(code.turns, /^\/usr\/bin\/env is what\?\s+A path.$/);
    await gone(code.chat.getByRole("alert"));
  });

  it("sets the mode by command, for the message that comes with it", async () => {
    const { code, model } = world;
    const mode = code.chat.getByRole("combobox");
    await model.script(say("An answer."));
    await code.ask("/ask Why?");
    await shows(code.turns, /^Why\?\s+An answer.$/);
    assert.equal(await mode.inputValue(), "ask");
    assert.match(await model.heard(), /ask mode/i);
    await code.enter("/agent");
    await becomes(() => mode.inputValue(), "agent");
    await mode.selectOption("plan");
    await code.ask("How?");
    assert.match(await model.heard(), /plan mode/i);
    await gone(code.toasts);
  });

  it("switches thinking and the model, and opens the usage from the meter", async () => {
    const { code, model } = world;
    const shownModel = code.chat.locator(".status .model");
    await shows(shownModel, /^compatible\/m$/);
    await code.ask("Hello");
    await code.chat.getByTitle("Change how much the model thinks").click();
    await code.pickerRow("high").click();
    await shows(shownModel, /high/);
    await code.enter("/model compatible/other");
    await shows(shownModel, /other/);
    await code.ask("Again");
    assert.equal((await model.requests()).at(-1).model, "other");
    await shownModel.click();
    await code.pickerRow("Type a name").click();
    await code.answerBox("compatible/m");
    await shows(shownModel, /\bm\b/);

    await code.command("Emendo: Test Connection");
    await shows(code.shown, /m answered in/);
    await code.chat.locator(".usage:has(.ring)").click();
    await code.shown.locator("table").first().waitFor();
  });

  it("switches a tool off and on through the server's menus", async () => {
    const { code } = world;
    for (const choice of ["Switch off", "Switch on"]) {
      await code.command("Emendo: Tools");
      await code.pickerRow(/^grep/).click();
      await code.pickerRow(choice).click();
      await shows(code.shown, /grep/);
      await code.button("Close").click();
    }
  });

  it("compacts from the palette, as a turn with no message", async () => {
    const { code, model } = world;
    await model.script(say("word ".repeat(2000)), say("Second."), held("A summary", "summary"));
    await code.ask("First");
    await code.ask("Second");
    await code.command("Emendo: Compact Chat");
    await shows(code.turns.nth(2), /Compacting/);
    await model.open("summary");
    await code.turnEnded();
    await shows(code.turns.nth(2), /^Compaction/);
    assert.equal(await code.chat.locator(".question").count(), 2);
  });
}
