import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { becomes, eventually, gone, PATIENCE_MS } from "./wait.mjs";

const RETRY_MS = 5000;

/** One VS Code window, driven as a user would. */
export class Workbench {
  /** A window on a folder that is not trusted yet. `folders` are more roots. */
  static async openUntrusted(browser, url, folder, { locale = "en-US", folders, scale } = {}) {
    for (const path of [folder, ...(folders ?? [])]) mkdirSync(path, { recursive: true });
    const context = await browser.newContext({
      locale,
      viewport: { width: 1200, height: 800 },
      deviceScaleFactor: scale,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const file = `${folder}.code-workspace`;
    if (folders)
      writeFileSync(file, JSON.stringify({ folders: [folder, ...folders].map((path) => ({ path })) }));
    await page.goto(`${url}/?${new URLSearchParams(folders ? { workspace: file } : { folder })}`);
    const workbench = new Workbench(page, folder);
    await workbench.trustButton.waitFor();
    // Now and then code-server opens a workspace file with none of its folders, and stays so.
    const listed = page.locator(".explorer-folders-view").getByText(basename(folder));
    const isListed = () =>
      listed.waitFor({ timeout: 4000 }).then(
        () => true,
        () => false,
      );
    for (let reloads = 0; folders && reloads < 10 && !(await isListed()); reloads++) {
      await page.reload();
      await workbench.trustButton.waitFor();
    }
    return workbench;
  }

  static async open(...place) {
    const workbench = await Workbench.openUntrusted(...place);
    await workbench.trustAndOpenChat();
    return workbench;
  }

  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
    this.keyboard = page.keyboard;
    this.chatIcon = page.locator('.activitybar a[aria-label^="Emendo"]');
    this.chat = page
      .frameLocator('iframe.webview.ready[src*="extensionId=emendo.emendo"]')
      .frameLocator("#active-frame");
    this.input = this.chat.locator(".composer textarea");
    this.title = this.chat.locator(".chat.current .title");
    this.otherChats = this.chat.locator(".chat:not(.current) .title");
    this.plan = this.chat.locator(".plan");
    this.diffs = page.locator(".multiDiffEntry");
    this.trustButton = page.locator(".monaco-dialog-box").getByRole("button", { name: /^Yes, I trust/ });
    this.waiting = this.chat.locator(".queue li");
    this.completions = this.chat.getByRole("listbox").getByRole("option");
    this.attached = this.chat.locator(".composer img");
    this.shown = this.chat.locator(".shown");
    this.turns = this.chat.locator(".turn");
    this.files = this.chat.locator(".files li");
    this.request = this.chat.locator(".permission");
    this.statusBar = page.locator(".statusbar");
    this.editor = page.locator(".editor-instance");
    this.insets = this.editor.locator(".review-widget");
    this.toasts = page.locator(".notification-toast");
    this.tabs = page.locator(".tab");
    this.quickInput = page.locator(".quick-input-box input");
    this.instruction = page.getByPlaceholder("What should change?");
  }

  async trustAndOpenChat() {
    await this.trustButton.click();
    await this.chatIcon.click();
    await this.input.waitFor();
  }

  /** Drags the side bar's edge. */
  async setChatWidth(width) {
    const { mouse } = this.page;
    const bar = await this.page.locator(".part.sidebar").boundingBox();
    await mouse.move(bar.x + bar.width, bar.y + bar.height / 2);
    await mouse.down();
    await mouse.move(bar.x + width, bar.y + bar.height / 2, { steps: 4 });
    await mouse.up();
  }

  async photograph(name) {
    const folder = process.env.EMENDO_TEST_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }

  async close(testName) {
    await this.photograph(`${testName} (own window)`);
    await this.page.context().close();
  }

  write(path, text) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  disk(path) {
    return readFileSync(join(this.folder, path), "utf8");
  }

  /** The text in the active editor. */
  buffer() {
    return this.editor.locator(".view-line:not(.review-widget *)").evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll("\u00a0", " "))
        .join("\n"),
    );
  }

  async isDirty() {
    return (await this.page.locator(".tab.active.dirty").count()) > 0;
  }

  /** Creates a file and opens it, with the cursor at its start. */
  async openFile(path, text) {
    this.write(path, text);
    await this.pick(join(this.folder, path), basename(path));
    // With no editor yet, the buffer reads as an empty file does.
    await this.page.locator(".tab.active", { hasText: basename(path) }).waitFor();
    await this.editor.locator(".view-line").first().waitFor();
    await becomes(() => this.buffer(), text.replaceAll("\r\n", "\n"));
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async pick(query, label) {
    // A webview that is taking focus can swallow the key or close the box.
    await eventually(async () => {
      await this.keyboard.press("F1");
      await this.quickInput.fill(query, { timeout: RETRY_MS });
      const row = this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true });
      await row.first().click({ timeout: RETRY_MS });
    });
  }

  /** Puts the cursor in the editor and presses keys. */
  async press(...keys) {
    // A webview that is still taking the focus can win over the first click.
    await eventually(async () => {
      await this.page.locator(".tab.active").click();
      await this.editor.locator(".monaco-editor.focused").first().waitFor({ timeout: RETRY_MS });
    });
    for (const key of keys) await this.keyboard.press(key);
  }

  async inlineEdit(instruction) {
    await this.keyboard.press("Control+i");
    await this.instruct(instruction);
  }

  async instruct(instruction) {
    await this.instruction.fill(instruction);
    await this.keyboard.press("Enter");
  }

  button(name) {
    return this.chat.getByRole("button", { name, exact: true });
  }

  /** Clicks the first choice of the permission request that holds this text. */
  answer(text) {
    return this.request.getByRole("button", { name: text }).first().click();
  }

  async answerBox(text) {
    await this.page.locator(".quick-input-message").getByText("to confirm").waitFor();
    await this.quickInput.fill(text);
    await this.quickInput.press("Enter");
  }

  pickerRow(text) {
    return this.page.locator(".quick-input-list .monaco-list-row").filter({ hasText: text }).first();
  }

  insetButton(name) {
    return this.insets.locator(".review-actions").getByText(name);
  }

  /** Enters a message or a command, and waits until the server has accepted it. */
  async enter(text, key = "Enter") {
    await this.input.fill(text);
    await this.input.press(key);
    await eventually(async () => assert.notEqual(await this.input.inputValue(), text));
  }

  async send(text) {
    const before = await this.turns.count();
    await this.enter(text);
    await becomes(() => this.turns.count(), before + 1);
  }

  turnEnded() {
    return gone(this.chat.locator('.turn[aria-busy="true"]'));
  }

  /** Sends a message and waits for the whole reply. */
  async ask(text) {
    await this.send(text);
    await this.turnEnded();
  }

  /** The state that another chat's tab shows. */
  otherChatIs(state) {
    return this.otherChats.getByRole("img", { name: state }).waitFor();
  }

  async showExplorer() {
    await this.page.locator('.activitybar a[aria-label^="Explorer"]').click();
    await this.page.locator(".explorer-folders-view").waitFor();
  }

  /** Loads the chat's page afresh, or the whole window. */
  async reload(command) {
    await this.chat.locator("body").evaluate((body) => body.classList.add("stale"));
    await this.command(`Developer: ${command}`);
    await this.chat.locator("body:not(.stale) .turn").first().waitFor();
  }

  async codeAction(title) {
    const action = this.page.locator(".action-widget .monaco-list-row.action", { hasText: title }).first();
    await eventually(async () => {
      await this.keyboard.press("Control+.");
      await action.waitFor({ timeout: RETRY_MS });
    });
    // The menu ignores clicks until the pointer has moved over it.
    await action.hover({ force: true });
    await action.click();
  }

  titleButton(name) {
    return this.page.locator(`.sidebar .title-actions a[aria-label*="${name}"]`);
  }

  /** A command's last effect is to focus the message box. */
  async newChat() {
    await this.input.blur();
    await this.titleButton("New Chat").click();
    await this.chat.locator("textarea:focus").waitFor();
    await gone(this.turns);
  }

  /** Leaves no turn, hunk, editor or notification for the next test. */
  async reset() {
    await this.keyboard.press("Escape");
    const chats = this.chat.locator(".chat");
    while ((await chats.count()) > 0) {
      if ((await this.button("Stop").count()) > 0) await this.command("Emendo: Stop");
      await this.turnEnded();
      const open = await chats.count();
      await this.chat.locator(".chat.current > .icon").click();
      await becomes(() => chats.count(), open - 1);
    }
    if ((await this.shown.count()) > 0) await this.shown.getByTitle("Close").click();
    await this.chat.getByRole("combobox").selectOption("agent");
    await this.input.fill("");
    for (const button of (await this.chat.locator(".thumbnails .corner").all()).reverse())
      await button.click();
    if ((await this.files.count()) > 0) await this.button("Keep all").click();
    await gone(this.files);
    for (let open = await this.tabs.count(); open > 0; open--) {
      if (await this.isDirty()) await this.command("View: Revert and Close Editor");
      else await this.page.locator(".tab.active").click({ button: "middle" });
      await becomes(() => this.tabs.count(), open - 1);
    }
    if ((await this.toasts.count()) > 0) await this.command("Notifications: Clear All Notifications");
  }
}
