import * as l10n from "@vscode/l10n";
import type { Translate } from "../src/translate";

l10n.config({ contents: decodeURIComponent(document.body.dataset.l10n ?? "{}") });

export const t: Translate = l10n.t;
