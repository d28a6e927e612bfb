import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { t } from "./text";

export class MissingProgram extends Error {}

/** Finds `emendo`: the configured path, else the bundled program, else the first on PATH. */
export function findProgram(configured: string, extensionPath: string): string {
  const name = process.platform === "win32" ? "emendo.exe" : "emendo";
  const folders = [join(extensionPath, "bin"), ...(process.env.PATH ?? "").split(delimiter)];
  const candidates = configured ? [configured] : folders.map((folder) => join(folder, name));
  // A relative path would let the open project supply the program.
  const found = candidates.filter(isAbsolute).find(isExecutable);
  if (found) return found;
  throw new MissingProgram(
    configured
      ? t(
          "Emendo cannot run {0}. Set emendo.serverPath to the full path of the emendo program, or clear it.",
          configured,
        )
      : t(
          "Emendo cannot find the emendo program. Put it on PATH, or set emendo.serverPath to its full path.",
        ),
  );
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
