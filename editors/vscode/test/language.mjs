import { join } from "node:path";
import { it } from "node:test";
import { edit, say } from "./support/replies.mjs";
import { shows } from "./support/wait.mjs";
import { Workbench } from "./support/workbench.mjs";

export function languageTests(world) {
  it("speaks Chinese in the manifest, the extension, the chat and the server", async (test) => {
    const { browser, vscode, root, model } = world;
    const code = await Workbench.open(browser, vscode.url, join(root, "中文"), "zh-CN");
    test.after(() => code.page.context().close());
    await shows(code.chat.locator(".welcome"), /想改点什么/);
    await code.titleButton("新建会话").waitFor();
    await code.openFile("问候.txt", "-\n你好\n");
    await model.script([edit("问候.txt", "你好", "您好")], say("改好了。"));
    await code.ask("客气一点");
    await shows(code.insets, /删除的内容[\s\S]*保留修改[\s\S]*1 行/);
    await shows(code.chat.locator(".files"), /1 个文件\s+全部保留/);
    await shows(code.chat.locator(".tools summary"), /^\p{Script=Han}/u);
  });
}
