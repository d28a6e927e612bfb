import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBrowser, startModel, startVsCode } from "./programs.mjs";
import { Workbench } from "./workbench.mjs";

/** Fills `world` with the scripted model and a window of VS Code that is connected to it. */
export async function startWorld(world, project = "my 项目") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "emendo-vscode-")));
  world.root = root;
  world.model = await startModel();
  world.environment = {
    EMENDO_HOME: join(root, "home"),
    // Keeps the tests away from a Linux desktop's keychain.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(root, "no-bus")}`,
  };
  mkdirSync(join(root, "home"));
  world.modelSettings = `model = "compatible/m"\n[providers.compatible]\nbase_url = "${world.model.url}"`;
  /** No server of the developer's own is looked for, and no reflection takes a scripted reply. */
  world.configure = (settings = world.modelSettings) =>
    writeFileSync(
      join(root, "home/config.toml"),
      `${settings}\n[local]\nservers = []\n[memory]\nreflect_every = 0\n`,
    );
  world.configure();
  world.vscode = await startVsCode(root, world.environment);
  world.browser = await startBrowser();
  world.code = await Workbench.open(world.browser, world.vscode.url, join(root, project));
}

export async function stopWorld({ root, model, vscode, browser }) {
  await browser?.close();
  await vscode?.stop();
  model?.stop();
  rmSync(root, { recursive: true, maxRetries: 5 });
}
