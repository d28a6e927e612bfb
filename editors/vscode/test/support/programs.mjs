// Starts the scripted model, VS Code (as code-server) and a browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const VSIX = process.env.EMENDO_VSIX || fileURLToPath(new URL("../../emendo.vsix", import.meta.url));

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "security.workspace.trust.startupPrompt": "always",
  "typescript.disableAutomaticTypeAcquisition": true,
  "terminal.integrated.gpuAcceleration": "off",
  "emendo.trace.server": "verbose",
  // code-server saves by itself, which would hide a wrong save.
  "files.autoSave": "off",
  "[ini]": { "files.trimTrailingWhitespace": true },
};

export function requiredPath(variable) {
  assert.ok(process.env[variable], `Set ${variable}: see docs/vscode.md.`);
  return resolve(process.env[variable]);
}

export async function startModel() {
  const child = spawn(requiredPath("SCRIPTED_MODEL_BIN"));
  const [url] = await announced(child, /^http\S+/);
  const post = async (path, body) => {
    const response = await fetch(new URL(path, url), { method: "POST", body });
    assert.ok(response.ok, await response.text());
  };
  const requests = async () => (await fetch(new URL("/requests", url))).json();
  return {
    url,
    script: (...replies) => post("/script", JSON.stringify(replies)),
    open: (gate) => post(`/open/${gate}`),
    requests,
    heard: async () => JSON.stringify((await requests()).at(-1).messages),
    stop: () => child.stdin.end(),
  };
}

/** Installs the packaged extension, which runs the server that is inside it. */
export async function startVsCode(root, serverEnvironment) {
  const prefix = requiredPath("CODE_SERVER_PREFIX");
  for (const folder of ["user/User", "user/Machine"]) mkdirSync(join(root, folder), { recursive: true });
  const configure = (more) =>
    writeFileSync(join(root, "user/User/settings.json"), JSON.stringify({ ...SETTINGS, ...more }));
  configure();
  const setServerPath = (path) =>
    writeFileSync(join(root, "user/Machine/settings.json"), JSON.stringify({ "emendo.serverPath": path }));
  setServerPath("");

  const env = {
    ...serverEnvironment,
    PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter),
    HOME: root,
    LANG: "C.UTF-8",
    EXTENSIONS_GALLERY: "{}",
    // Otherwise VS Code takes PATH from a login shell.
    VSCODE_CLI: "1",
    SHELL: "/bin/bash",
  };
  const node = join(prefix, "bin/node");
  const common = [
    join(prefix, "share/code-server/out/node/entry.js"),
    `--user-data-dir=${join(root, "user")}`,
    `--extensions-dir=${join(root, "extensions")}`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  execFileSync(node, [...common, "--install-extension", VSIX], { env });
  offerChinese(join(root, "user"));
  const serve = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-proxy"];
  // Its own process group, so that the extension host and the server end with it.
  const child = spawn(node, [...common, ...serve], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => process.kill(-child.pid, "SIGKILL");
  process.once("exit", kill);
  const [url] = await announced(child, /http:\/\/127\.0\.0\.1:\d+/);
  const installed = readdirSync(join(root, "extensions")).find((name) => name.startsWith("emendo."));
  return {
    url,
    configure,
    setServerPath,
    program: join(root, "extensions", installed, "bin/emendo"),
    stop: async () => {
      process.off("exit", kill);
      kill();
      await once(child, "exit");
    },
  };
}

/** An empty language pack. A browser that asks for Chinese gets an English workbench whose language is zh-cn. */
function offerChinese(userData) {
  const vscode = join(userData, "no-translations.json");
  writeFileSync(vscode, JSON.stringify({ contents: {} }));
  const extensions = [{ extensionIdentifier: { id: "test.empty" }, version: "1.0.0" }];
  const pack = { hash: "empty", extensions, translations: { vscode } };
  writeFileSync(join(userData, "languagepacks.json"), JSON.stringify({ "zh-cn": pack }));
  // Without this file, code-server ignores the browser's language.
  writeFileSync(join(userData, "User/argv.json"), "{}");
}

export function startBrowser() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM || onPath.find(existsSync);
  assert.ok(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({
    executablePath,
    // They take room, as they do for a user.
    ignoreDefaultArgs: ["--hide-scrollbars"],
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

function announced(child, pattern) {
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => pattern.test(line) && resolve(line.match(pattern)));
    let errors = "";
    child.stderr.on("data", (data) => {
      errors += data;
    });
    child.once("error", reject);
    child.once("exit", (status) =>
      reject(new Error(`${child.spawnfile} ended with status ${status}: ${errors}`)),
    );
  });
}
