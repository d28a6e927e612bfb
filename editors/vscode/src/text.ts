import { l10n } from "vscode";
import type { Translate } from "./translate";

export const t: Translate = l10n.t;
