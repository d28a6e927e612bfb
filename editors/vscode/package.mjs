// Packs the extension for this platform, with the server that EMENDO_BIN names inside.
// `cargo xtask dist` also gives the package's path and the third parties' licences.

import { copyFile, mkdir, rm } from "node:fs/promises";
import { createVSIX } from "@vscode/vsce";
import "./build.mjs";

const { EMENDO_BIN, EMENDO_VSIX, EMENDO_LICENSES } = process.env;
if (!EMENDO_BIN) throw new Error("Set EMENDO_BIN to the emendo program, or run `cargo xtask dist`.");

await mkdir("bin", { recursive: true });
try {
  await copyFile(EMENDO_BIN, process.platform === "win32" ? "bin/emendo.exe" : "bin/emendo");
  await copyFile("../../LICENSE", "LICENSE.txt");
  if (EMENDO_LICENSES) await copyFile(EMENDO_LICENSES, "THIRD-PARTY-LICENSES.txt");
  await createVSIX({
    packagePath: EMENDO_VSIX || "emendo.vsix",
    target: `${process.platform}-${process.arch}`,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  for (const copy of ["bin", "LICENSE.txt", "THIRD-PARTY-LICENSES.txt"])
    await rm(copy, { recursive: true, force: true });
}
