import { window } from "vscode";
import { messageOf, withoutIcons } from "../editor";
import type { PickOption } from "../protocol";
import { t } from "../text";
import type { Inputs } from "./inputs";

type Row = { label: string; detail?: string; alwaysShow: true; command?: string };

/** Lists past chats, and has the server search their messages as the user types. */
export async function pickPastChat(inputs: Inputs): Promise<void> {
  const picker = window.createQuickPick<Row>();
  picker.title = t("Past chats");
  picker.placeholder = t("Search titles and messages");
  const search = async (words: string) => {
    picker.busy = true;
    const rows = await inputs.answerTo(`/sessions ${words}`).then(
      ({ effects }) => effects.flatMap((effect) => (effect.type === "pick" ? effect.options.map(rowOf) : [])),
      (error): Row[] => [{ label: withoutIcons(messageOf(error)), alwaysShow: true }],
    );
    if (words !== picker.value) return;
    picker.items = rows.length > 0 ? rows : [{ label: t("No chat found"), alwaysShow: true }];
    picker.busy = false;
  };
  const command = await new Promise<string | undefined>((resolve) => {
    picker.onDidChangeValue(search);
    picker.onDidAccept(() => picker.selectedItems[0]?.command && resolve(picker.selectedItems[0].command));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    void search("");
  });
  picker.dispose();
  if (command) await inputs.run(command);
}

function rowOf({ label, detail, command }: PickOption): Row {
  return { label: withoutIcons(label), detail: withoutIcons(detail), alwaysShow: true, command };
}
