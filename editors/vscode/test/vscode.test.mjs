// Real VS Code with the packaged extension, the real server and the scripted model. All tests share one window.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, describe } from "node:test";
import { chatTests } from "./chat.mjs";
import { commandTests } from "./commands.mjs";
import { imageTests } from "./images.mjs";
import { inlineEditTests } from "./inline-edit.mjs";
import { languageTests } from "./language.mjs";
import { permissionTests } from "./permissions.mjs";
import { reviewTests } from "./review.mjs";
import { serverTests } from "./server.mjs";
import { sessionTests } from "./sessions.mjs";
import { startBrowser, startModel, startVsCode } from "./support/programs.mjs";
import { Workbench } from "./support/workbench.mjs";
import { turnTests } from "./turns.mjs";

describe("VS Code", () => {
  const world = { root: realpathSync(mkdtempSync(join(tmpdir(), "emendo-vscode-"))) };

  before(async () => {
    world.model = await startModel();
    world.vscode = await startVsCode(world.root, {
      EMENDO_HOME: join(world.root, "home"),
      // Keeps the tests away from a Linux desktop's keychain.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(world.root, "no-bus")}`,
      EMENDO_MODEL: "compatible/m",
      EMENDO_BASE_URL: world.model.url,
    });
    world.browser = await startBrowser();
    world.code = await Workbench.open(world.browser, world.vscode.url, join(world.root, "my 项目"));
  });

  afterEach(async (test) => {
    const folder = process.env.EMENDO_TEST_SCREENSHOTS;
    if (folder) await world.code.page.screenshot({ path: join(folder, `${test.name}.png`) });
    await world.model.script();
    await world.code.reset();
  });

  after(async () => {
    await world.browser?.close();
    await world.vscode?.stop();
    world.model?.stop();
    rmSync(world.root, { recursive: true, maxRetries: 5 });
  });

  chatTests(world);
  turnTests(world);
  commandTests(world);
  imageTests(world);
  sessionTests(world);
  reviewTests(world);
  inlineEditTests(world);
  permissionTests(world);
  serverTests(world);
  languageTests(world);
});
