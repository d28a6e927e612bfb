// What the editor knows and the server asks for. The language server is VS Code's own for TypeScript.

import assert from "node:assert/strict";
import { it } from "node:test";
import { edit, say, tool } from "./support/replies.mjs";
import { becomes, eventually, gone, shows } from "./support/wait.mjs";

const DONE = say("Done.");
const SHAPES = "export function area(side: number) {\n  return side * side;\n}\n\nexport const unit = 1;\n";
const USE = 'import { unit, area as surface } from "./shapes";\n\nexport const size = surface(unit);\n';

export function contextTests(world) {
  const project = (name) => {
    world.code.write(`${name}/tsconfig.json`, "{}");
    world.code.write(`${name}/shapes.ts`, SHAPES);
    world.code.write(`${name}/use.ts`, USE);
  };
  const call = async (name, values) => {
    await world.model.script([tool(name, values)], DONE, DONE);
    await world.code.ask(name);
  };
  const lastResult = async () =>
    (await world.model.requests()).at(-1).messages.findLast(({ role }) => role === "tool").content;

  it("looks up a definition, references and a type, and renames, formats and orders imports as hunks", async () => {
    const { code } = world;
    project("tidy");
    await call("lookup", { path: "tidy/use.ts", symbol: "surface", line: 3 });
    assert.match(await lastResult(), /tidy\/shapes.ts\s+1\s+export function area/);
    await call("lookup", { path: "tidy/shapes.ts", symbol: "area", want: "references" });
    assert.match(await lastResult(), /surface\(unit\)/);
    await call("lookup", { path: "tidy/use.ts", symbol: "size", line: 3, want: "hover" });
    assert.match(await lastResult(), /const size: number/);
    // Not later: VS Code gives a tab to a file that it happens to see between an edit and its save.
    assert.equal(await code.tabs.count(), 0);

    await call("rename_symbol", { path: "tidy/shapes.ts", symbol: "area", new_name: "square" });
    assert.equal(code.disk("tidy/shapes.ts"), SHAPES.replace("area", "square"));
    assert.equal(code.disk("tidy/use.ts"), USE.replace("area", "square"));
    await shows(code.files, /shapes.ts[\s\S]*use.ts/);
    await code.button("Undo all").click();
    await becomes(() => code.disk("tidy/use.ts"), USE);
    await gone(code.files);

    await call("organize_imports", { path: "tidy/use.ts" });
    assert.match(code.disk("tidy/use.ts"), /^import \{ area as surface, unit \}/);
    code.write("tidy/messy.ts", "export function f( a:number ){\n  if(a){\nreturn 1;\n  }\n}\n");
    await call("format", { path: "tidy/messy.ts" });
    assert.equal(
      code.disk("tidy/messy.ts"),
      "export function f(a: number) {\n  if (a) {\n    return 1;\n  }\n}\n",
    );

    await call("rename_symbol", { path: "tidy/use.ts", symbol: "shapes", new_name: "forms", line: 1 });
    assert.match(await lastResult(), /create, move or delete a file/);
    assert.match(code.disk("tidy/use.ts"), /\.\/shapes/);
  });

  it("tells the model what its edit of a closed file broke in another", async () => {
    const { code, model } = world;
    let attempts = 0;
    // The server waits only so long for diagnostics, which a loaded machine can miss.
    await eventually(async () => {
      const name = `broken${++attempts}`;
      project(name);
      await code.openFile(`${name}/use.ts`, USE);
      await call("lookup", { path: `${name}/use.ts`, symbol: "surface", line: 3 });
      await model.script(
        [edit(`${name}/shapes.ts`, "side: number", "side: number, other: Absent")],
        DONE,
        DONE,
      );
      await code.ask("Add a parameter");
      assert.match(await model.heard(), /broken\d+\/use.ts:3\W.*Expected 2 arguments/);
    });
    // This file has no tab, so VS Code lists nothing for it.
    await eventually(async () => {
      await call("diagnostics", { path: `broken${attempts}/shapes.ts` });
      assert.match(await lastResult(), /shapes.ts:1\W.*Absent/);
    });
  });

  it("runs a code action in the chat, shows what was attached, and links the reply's paths and symbols", async () => {
    const { code, model } = world;
    code.write("linked/tax.py", "RATE = 2\n\n\ndef levy_on(price):\n    return price * RATE\n");
    // Links never wait for the index, and a search brings it up to date.
    await model.script([{ call: "search", arguments: { query: "levy_on" } }], DONE);
    await code.ask("search");
    await code.newChat();
    await code.openFile("linked/cart.py", "first = 1\nchosen = 2\n");
    await model.script(say("See linked/tax.py:5, `levy_on` and `nowhere.py`."));
    await code.press("ArrowDown", "Shift+End");
    await code.codeAction(/explain/i);
    await shows(code.chat.locator(".chips"), /cart.py:2/);
    await code.turnEnded();
    assert.match(await model.heard(), /chosen = 2/);
    await shows(code.chat.locator("a.place"), /^linked\/tax.py:5\nlevy_on$/);
    await code.chat.locator("a.place").last().click();
    await shows(code.page.locator(".tab.active"), /tax.py/);
    await shows(code.statusBar, /Ln 4,/);
    await code.chat.locator(".chips button").first().click();
    await shows(code.page.locator(".tab.active"), /cart.py/);
  });

  it("mentions a file from its menu, and gives the terminal's output for @terminal", async () => {
    const { code, model } = world;
    await code.openFile("say so.txt", "a mentioned line\n");
    await code.command("Emendo: Add to Emendo Chat");
    await becomes(() => code.input.inputValue(), '@"say so.txt" ');
    await code.command("Terminal: Create New Terminal");
    const terminal = code.page.locator(".terminal-wrapper.active");
    await terminal.locator(".terminal-command-decoration").first().waitFor();
    await terminal.click();
    // VS Code can drop the output of a command that ends at once, so this one waits for a key.
    await code.keyboard.type("read -p ready-$((1+1)); printf '\\033[31m%s\\033[0m\\n' red-$((6*7)); false\n");
    await shows(terminal, /ready-2/);

    await code.button("Add context").click();
    // In one edit, so that only the last list starts with it, and no row moves under the click.
    await code.keyboard.insertText("termi");
    await code.completions.first().getByText("terminal").first().click();
    await becomes(() => code.input.inputValue(), '@"say so.txt" @terminal ');
    await terminal.click();
    await code.keyboard.press("Enter");
    await terminal.locator(".terminal-command-decoration.error").waitFor();
    await code.input.press("Enter");
    await eventually(async () => assert.match(await model.heard(), /\\nred-42\\n\(exit status 1\)/));
    assert.match(await model.heard(), /a mentioned line/);
    await code.command("Terminal: Kill All Terminals");
  });
}
