import type chinese from "../l10n/bundle.l10n.zh-cn.json";

/** Words a message in the editor's language. One that has no translation does not compile. */
export type Translate = (english: keyof typeof chinese, ...values: (string | number)[]) => string;
