import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { it } from "node:test";
import { shows } from "./support/wait.mjs";

/** Runs the server, and tells it that the extension is version 0.0.9. */
const disguise = (program, home) => `#!${process.execPath}
process.env.EMENDO_HOME = ${JSON.stringify(home)};
const server = require("node:child_process").spawn(${JSON.stringify(program)}, ["lsp"], { stdio: ["pipe", 1, 2] });
server.on("exit", () => process.exit());
process.stdin.setEncoding("latin1").on("end", () => server.stdin.end()).on("data", (text) => {
  const older = (all, key) => (key + '"0.0.9"').padEnd(all.length);
  server.stdin.write(text.replace(/("editor":"vscode","version":)"[^"]+"/, older), "latin1");
});`;

export function versionTests(world) {
  it("says that the server is of another version, and that a release is out", async (test) => {
    const { code, root, vscode } = world;
    const feed = createServer((_, response) => response.end('{"tag_name": "v99.0.0"}')).listen(
      0,
      "127.0.0.1",
    );
    await once(feed, "listening");
    test.after(() => feed.close());
    // A home of its own, or a server that is about to be replaced could spend the day's one request.
    const home = join(root, "other-home");
    const settings = readFileSync(join(root, "home/config.toml"), "utf8");
    mkdirSync(home);
    writeFileSync(
      join(home, "config.toml"),
      `updates.feed = "http://127.0.0.1:${feed.address().port}/latest"\n${settings}`,
    );
    writeFileSync(join(root, "other-version"), disguise(vscode.program, home), { mode: 0o755 });
    vscode.setServerPath(join(root, "other-version"));
    await shows(code.toasts.filter({ hasText: "extension" }), /extension is version 0\.0\.9/);
    await shows(code.toasts.filter({ hasText: "is out" }), /Emendo 99\.0\.0 is out/);
  });
}
