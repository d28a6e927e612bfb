// The main job, from the package that EMENDO_VSIX names. `cargo xtask dist --check` runs this.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { edit, say } from "./support/replies.mjs";
import { becomes, shows } from "./support/wait.mjs";
import { startWorld, stopWorld } from "./support/world.mjs";

it("asks, edits, reviews and undoes with the release's package", async (test) => {
  const world = {};
  test.after(() => stopWorld(world));
  await startWorld(world);
  const { code, model, vscode } = world;
  for (const name of ["bin/emendo", "LICENSE.txt", "THIRD-PARTY-LICENSES.txt"])
    assert.ok(existsSync(join(vscode.program, "../..", name)), `${name} is not in the package`);

  await code.openFile("area.py", "area = w + h\n");
  await model.script([edit("area.py", "w + h", "w * h")], say("It multiplies now."));
  await code.ask("Mend the area");
  await shows(code.turns, /It multiplies now/);
  await shows(code.insets, /area = w \+ h/);
  await becomes(() => code.disk("area.py"), "area = w * h\n");
  await code.insetButton("Undo").click();
  await becomes(() => code.disk("area.py"), "area = w + h\n");
  assert.equal(await code.toasts.filter({ hasText: "Emendo" }).count(), 0);
});
