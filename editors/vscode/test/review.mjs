import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { edit, heldEdit, rewrite, say, tool } from "./support/replies.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

const DONE = say("Done.");

export function reviewTests(world) {
  it("previews a chat's edit, saves the clean buffer, and undoes the hunk", async () => {
    const { code, model } = world;
    const before = "def add(a, b):\n    return a - b\n";
    const after = "def add(a, b):\n    total = a + b\n    return total\n";
    await code.openFile("add.py", before);
    await model.script(
      [heldEdit("add.py", "    return a - b", "    total = a + b\n    return total", "    total = a")],
      DONE,
    );
    await code.send("Fix add");
    await shows(code.insets, /writing[\s\S]*total = a\s*$/);
    assert.equal(await code.buffer(), before);
    assert.equal(await code.isDirty(), false);

    await code.keyboard.type("next ");
    await model.open("edit");
    await shows(code.insets, /^(?![\s\S]*writing)[\s\S]*removed[\s\S]*- +return a - b/);
    await code.turnEnded();
    await code.keyboard.type("question");
    assert.equal(await code.input.inputValue(), "next question");
    assert.equal(await code.buffer(), after);
    assert.equal(code.disk("add.py"), after);
    await shows(code.files, /add.py\s+\+2\s+−1/);
    assert.equal(await code.page.locator(".comments-panel").count(), 0);

    await code.insetButton("Undo").click();
    await becomes(() => code.disk("add.py"), before);
    await gone(code.insets);
    await gone(code.files);
  });

  it("loses no keystroke typed during an edit, and does not save that buffer", async () => {
    const { code, model } = world;
    const before = "\nalpha\nbeta\ngamma\n";
    await code.openFile("typing.txt", before);
    await model.script([heldEdit("typing.txt", "gamma", "GAMMA RAY", "GAMMA")], DONE);
    await code.send("Shout");
    await shows(code.insets, /GAMMA/);
    await code.press("Control+Home");
    await code.keyboard.type("typed before\n");
    const during = "and typed while the edit lands in the buffer";
    await Promise.all([code.keyboard.type(during, { delay: 30 }), model.open("edit")]);
    await code.turnEnded();
    await code.keyboard.type("!");
    const typed = `typed before\n${during}!\nalpha\nbeta\n`;
    await becomes(() => code.buffer(), `${typed}GAMMA RAY\n`);
    assert.equal(await code.isDirty(), true);
    assert.equal(code.disk("typing.txt"), before);

    await code.keyboard.press("Alt+n");
    await becomes(() => code.buffer(), `${typed}gamma\n`);
    assert.equal(code.disk("typing.txt"), before);
  });

  it("edits and saves a background tab without showing it", async () => {
    const { code, model } = world;
    await code.openFile("behind.txt", "old\n");
    await code.openFile("front.txt", "mine\n");
    await model.script([{ gate: "edit" }, edit("behind.txt", "old", "new")], DONE);
    await code.send("Change the other file");
    await code.press("End");
    await model.open("edit");
    await code.turnEnded();
    await code.keyboard.type("!");
    await becomes(() => code.buffer(), "mine!\n");
    assert.equal(code.disk("behind.txt"), "new\n");

    await code.tabs.getByText("behind.txt").click();
    await shows(code.insets, /- +old/);
    assert.equal(await code.isDirty(), false);
  });

  it("takes back one edit with one Ctrl+Z", async () => {
    const { code, model } = world;
    await code.openFile("steps.txt", "a\n-\n-\nb\n");
    await model.script(
      [edit("steps.txt", "a", "a1\na2", { step: 2 })],
      [edit("steps.txt", "b", "b1\nb2", { step: 2 })],
      DONE,
    );
    await code.ask("Twice");
    await becomes(() => code.buffer(), "a1\na2\n-\n-\nb1\nb2\n");
    await code.press("Control+z");
    await becomes(() => code.buffer(), "a1\na2\n-\n-\nb\n");
    await code.keyboard.press("Control+z");
    await becomes(() => code.buffer(), "a\n-\n-\nb\n");
  });

  it("keeps and undoes by hunk, turn and file", async () => {
    const { code, model } = world;
    const lines = (...words) => `${words.join("\n-\n-\n")}\n`;
    await code.openFile("many.txt", lines("a", "b", "c", "d"));
    const change = (old, replacement) => edit("many.txt", old, replacement);
    await model.script(
      [change("a", "A"), change("b", "b\nnew"), change("c", "C")],
      DONE,
      [change("d", "D")],
      DONE,
    );
    await code.ask("Three");
    await code.ask("One more");
    assert.equal(code.disk("many.txt"), lines("A", "b\nnew", "C", "D"));
    await code.command("Emendo: Undo Last Turn");
    await becomes(() => code.disk("many.txt"), lines("A", "b\nnew", "C", "d"));

    await code.editor.locator(".codelens-decoration a").getByText("Undo").click();
    await becomes(() => code.disk("many.txt"), lines("A", "b", "C", "d"));
    await code.press("Control+Home", "Alt+y");
    await becomes(() => code.insets.count(), 1);
    await code.keyboard.press("Shift+Alt+n");
    await becomes(() => code.disk("many.txt"), lines("A", "b", "c", "d"));
  });

  it("steps through changes across files, and shows them all in one diff", async () => {
    const { code, model } = world;
    code.write("tour-b.txt", "-\nthree\n");
    await code.openFile("tour-a.txt", "-\none\n-\n-\ntwo\n");
    await model.script(
      [
        edit("tour-a.txt", "one", "ONE"),
        edit("tour-a.txt", "two", "TWO"),
        edit("tour-b.txt", "three", "THREE"),
      ],
      DONE,
    );
    await code.ask("Shout");
    await shows(code.statusBar, /Emendo · 3 changes/);
    await code.press("Control+Home");
    const stops = [
      ["j", "a", 2],
      ["j", "a", 5],
      ["j", "b", 2],
      ["j", "a", 2],
      ["k", "b", 2],
    ];
    for (const [key, file, line] of stops) {
      await code.keyboard.press(`Alt+${key}`);
      await shows(code.page.locator(".tab.active"), new RegExp(`tour-${file}`));
      await shows(code.statusBar, new RegExp(`Ln ${line},`));
    }
    await code.page.locator('.editor-actions [aria-label^="Keep Changes in File"]').waitFor();

    await code.button("Show all changes").click();
    await shows(code.diffs, /tour-a.txt[\s\S]*two[\s\S]*TWO|tour-a.txt[\s\S]*TWO[\s\S]*two/);
    await shows(code.diffs, /three/);
    await code.button("Undo tour-b.txt").click();
    await shows(code.diffs, /^(?![\s\S]*THREE)[\s\S]*ONE/);
  });

  it("revises an applied change in place, and replaces a proposal with another", async () => {
    const { code, model } = world;
    await code.openFile("revise.py", "# top\nsize = 1\n");
    await model.script(
      [edit("revise.py", "size = 1", "size = 2")],
      DONE,
      rewrite("size = 3\n"),
      rewrite("size = 4\n"),
      rewrite("size = 5\n"),
    );
    await code.ask("Larger");
    await code.insetButton("Revise").click();
    await code.instruct("Make it three");
    await becomes(() => code.disk("revise.py"), "# top\nsize = 3\n");
    assert.match(await model.heard(), /size = 2.*Make it three/);
    await shows(code.insets, /^(?![\s\S]*(size = 2|writing|changed since))[\s\S]*size = 1/);
    await becomes(() => code.insets.count(), 1);
    await code.insetButton("Undo").click();
    await becomes(() => code.disk("revise.py"), "# top\nsize = 1\n");
    await gone(code.insets);

    await code.press("Control+Home", "ArrowDown", "Shift+End");
    await code.inlineEdit("Four");
    await shows(code.insets, /proposes[\s\S]*size = 4/);
    await code.keyboard.press("Alt+i");
    await code.instruct("Five");
    await shows(code.insets, /^(?![\s\S]*(size = 4|writing))[\s\S]*size = 5/);
    assert.match(await model.heard(), /Five.*size = 4/);
    await code.insetButton("Keep").click();
    await becomes(() => code.disk("revise.py"), "# top\nsize = 5\n");
  });

  it("hands a revision of applied and proposed changes to the chat", async () => {
    const { code, model } = world;
    await code.openFile("mixed.py", "a = 1\n# -\n# -\nb = 1\n");
    await model.script([edit("mixed.py", "b = 1", "b = 2")], DONE, rewrite("a = 2\n"), DONE);
    await code.ask("Larger");
    await code.press("Control+Home", "Shift+End");
    await code.inlineEdit("Two");
    await shows(code.insets, /proposes/);
    await code.press("Control+a", "Alt+i");
    await code.instruct("Less");
    await shows(code.turns, /Revise your changes to `?mixed.py`?: Less/);
    await code.turnEnded();
  });

  it("reloads a buffer that a command changed, and undoes that change", async () => {
    const { code, model } = world;
    await code.openFile("shell.txt", "old\n");
    await model.script(
      [{ call: "shell", arguments: { command: "echo newer > shell.txt" } }],
      [edit("shell.txt", "newer", "newer\nedited")],
      DONE,
    );
    await code.send("Run it");
    await code.answer("Allow once");
    await code.turnEnded();
    await becomes(() => code.buffer(), "newer\nedited\n");
    assert.equal(code.disk("shell.txt"), "newer\nedited\n");
    await shows(code.insets, /- +old/);
    await code.button("Undo all").click();
    await becomes(() => code.disk("shell.txt"), "old\n");
    await becomes(() => code.buffer(), "old\n");
  });

  it("deletes and closes a created file when it is undone, and brings it back on redo", async () => {
    const { code, model } = world;
    await model.script([{ call: "write", arguments: { path: "new/made.txt", content: "fresh\n" } }], DONE);
    await code.ask("Create it");
    assert.equal(await code.tabs.count(), 0);
    await code.files.getByTitle("new/made.txt", { exact: true }).click();
    await becomes(() => code.buffer(), "fresh\n");
    await code.button("Undo all").click();
    await becomes(() => existsSync(join(code.folder, "new/made.txt")), false);
    await gone(code.tabs);

    await code.command("Emendo: Redo");
    await code.files.getByTitle("new/made.txt", { exact: true }).click();
    await becomes(() => code.buffer(), "fresh\n");
    assert.equal(code.disk("new/made.txt"), "fresh\n");
  });

  it("reviews a generated workbook as a diff of its text, steps past it, and undoes each revision", async () => {
    const { code, model } = world;
    const [path, file] = ["budget.xlsx", join(code.folder, "budget.xlsx")];
    const patch = (cost) => [tool("patch_workbook", { path, cells: { B2: cost } })];
    const rows = [
      ["Item", "Cost"],
      ["Pears", 1200],
      ["Plums", 7],
    ];
    await model.script([tool("write_workbook", { path, sheets: [{ name: "Fruit", rows }] })], DONE);
    await code.ask("A budget");
    await code.files.getByTitle(path, { exact: true }).click();
    await shows(code.diffs, /Pears.*1200/);
    await code.button("Keep all").click();
    await gone(code.files);
    const kept = readFileSync(file);

    code.write("notes.txt", "-\nold\n");
    await model.script(patch(1300), DONE, patch(1400), [edit("notes.txt", "old", "new")], DONE);
    await code.ask("More");
    await code.ask("Still more");
    await shows(code.files.first(), /budget.xlsx\s+\+1\s+−1/);
    await code.command("Emendo: Go to Next Change");
    await shows(code.page.locator(".tab.active"), /notes.txt/);
    await code.command("Emendo: Go to Next Change");
    await shows(code.diffs, /^(?![\s\S]*1300)(?=[\s\S]*1200)[\s\S]*1400/);
    await code.photograph("A workbook's diff");
    await code.command("Emendo: Undo Last Turn");
    await shows(code.diffs, /^(?![\s\S]*1400)(?=[\s\S]*1200)[\s\S]*1300/);
    await code.button(`Undo ${path}`).click();
    await becomes(() => readFileSync(file).equals(kept), true);
  });

  it("keeps CRLF in a file whose path has spaces and Chinese", async () => {
    const { code, model } = world;
    const path = "源 代码/问候 语.txt";
    const before = "标题 😀\r\n你好\r\n结束\r\n";
    await code.openFile(path, before);
    await model.script([edit(path, "😀\n你好", "😀\n您好\n世界")], DONE);
    await code.ask("请修改");
    assert.equal(code.disk(path), "标题 😀\r\n您好\r\n世界\r\n结束\r\n");
    await shows(code.insets, /- +你好/);
    await code.insetButton("Undo").click();
    await becomes(() => code.disk(path), before);
  });

  it("undoes what saving changed together with the edit", async () => {
    const { code, model } = world;
    await code.openFile("trimmed.ini", "size=1\n");
    await model.script([edit("trimmed.ini", "size=1", "size=2   ")], DONE);
    await code.ask("Double it");
    assert.equal(code.disk("trimmed.ini"), "size=2\n");
    await code.button("Undo all").click();
    await becomes(() => code.disk("trimmed.ini"), "size=1\n");
  });
}
