// A machine with no Ollama, whose package manager installs a stand-in, and a hub with one small model.

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "./site.mjs";

const OLLAMA = fileURLToPath(new URL("ollama.mjs", import.meta.url));
const WEIGHTS = Buffer.alloc(8_000_000, "GGUF");
const LISTING = [
  {
    path: "model-Q4_K_M.gguf",
    size: WEIGHTS.length,
    lfs: { oid: createHash("sha256").update(WEIGHTS).digest("hex") },
  },
];

/** Runs the server on that machine. The first download stalls halfway. Gives the byte at which each began. */
export async function offerLocalModel(test, { root, vscode }) {
  const downloads = [];
  const hub = await serve(test, ({ url, headers }, response) => {
    if (url.startsWith("/api/")) return response.end(JSON.stringify(LISTING));
    const from = Number(/\d+/.exec(headers.range ?? "0"));
    if (downloads.push(from) === 1) response.write(WEIGHTS.subarray(0, WEIGHTS.length / 2));
    else response.writeHead(from > 0 ? 206 : 200).end(WEIGHTS.subarray(from));
  });

  const [programs, packaged] = [join(root, "programs"), join(root, "packaged")];
  const script = (folder, name, lines) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
  };
  script(join(packaged, "bin"), "ollama", `exec "${process.execPath}" "${OLLAMA}"`);
  script(programs, "micromamba", `while [ "$1" != --prefix ]; do shift; done\n/bin/cp -R "${packaged}" "$2"`);
  script(programs, "emendo", `PATH="${programs}" HF_ENDPOINT=${hub} exec "${vscode.program}" "$@"`);
  vscode.setServerPath(join(programs, "emendo"));
  test.after(() => vscode.setServerPath(""));
  return downloads;
}
