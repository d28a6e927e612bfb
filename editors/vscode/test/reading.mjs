import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { isAccessible } from "./support/accessibility.mjs";
import { edit, read, say, shell } from "./support/replies.mjs";
import { serve } from "./support/site.mjs";
import { becomes, gone, shows } from "./support/wait.mjs";

const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><circle r="9"/></svg>';

export function readingTests(world) {
  it("draws tables, diagrams and the workspace's images, and neither markup nor a remote image", async (test) => {
    const { code, model } = world;
    const fetched = [];
    const site = await serve(test, (request, response) => response.end(`${fetched.push(request.url)}`));
    const remote = `${site}/logo.png`;
    code.write("art/a dot.svg", DOT);
    code.write("../outside.svg", DOT);
    const reply = [
      `<b>raw</b> ![logo](${remote}) [run](command:emendo.newChat)`,
      `![dot](art/a%20dot.svg) ![up](../outside.svg) ![far](${join(world.root, "outside.svg")})`,
      "| a |\n|--:|\n| 1 |",
      "- [x] **注意：**这里\n- [ ] Later",
      `\`\`\`mermaid\nflowchart LR\n  A["开始 <img src='${remote}'>"] --> B\n\`\`\``,
      "```mermaid\nflowchart LR\n  A[ --> B\n```",
    ];
    await model.script(say(reply.join("\n\n")));
    await code.ask("Show me");
    await shows(code.chat.locator(".markdown"), /<b>raw<\/b> logo \[run\]\(command:emendo.newChat\)/);
    await shows(code.chat.locator(".markdown td"), /^1$/);
    await shows(code.chat.locator('.markdown li:has([aria-label="Done"]) strong'), /^注意：$/);
    await shows(code.chat.locator('.markdown li:has([aria-label="To do"])'), /^Later$/);
    await shows(code.chat.locator(".diagram .note"), /cannot be drawn.*line 2/);
    const drawn = () =>
      code.turns
        .locator("img")
        .evaluateAll((all) => all.filter((image) => image.naturalWidth > 0).map(({ alt }) => alt));
    await becomes(drawn, ["dot", "Diagram"]);
    assert.equal(await code.chat.locator(".markdown :is(b, [href^=command])").count(), 0);
    await isAccessible(code);
    await code.button("Show the source").click();
    await shows(code.chat.locator(".diagram").first(), /开始/);
    // The page's policy would stop it too.
    const refusal = (_, src) =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        Object.assign(new Image(), { src, onload: resolve });
      });
    assert.equal(await code.input.evaluate(refusal, remote), "img-src");
    assert.deepEqual(fetched, []);
  });

  it("streams a long list and a long table in pieces that lose no number and no row", async () => {
    const { code, model } = world;
    const numbers = Array.from({ length: 250 }, (_, index) => index + 1);
    const lines = (line) => numbers.map(line).join("\n");
    const text = `${lines((number) => `1. Item ${number}`)}\n\n| Row |\n|---|\n${lines((number) => `| ${number} |`)}`;
    await model.script([{ text, step: 50, delayMs: 5 }]);
    await code.ask("Count");
    const shownNumbers = (items) =>
      items.map((item) => item.parentElement.start + [...item.parentElement.children].indexOf(item));
    await becomes(() => code.chat.locator(".markdown li").evaluateAll(shownNumbers), numbers);
    assert.deepEqual((await code.chat.locator(".markdown td").allTextContents()).map(Number), numbers);
  });

  it("keeps tool calls to one live line, and then to a summary that opens on each call", async () => {
    const { code, model } = world;
    const deep = `${"a-folder-with-a-long-name/".repeat(4)}the-end.txt`;
    const names = ["r1.txt", "r2.txt", "r3.txt", deep];
    for (const name of names) code.write(name, `inside ${name}\n`);
    await model.script(
      [read(deep), read("r1.txt"), read("r2.txt"), { gate: "run" }],
      [read("r3.txt"), read("absent.txt")],
      [shell("touch never.txt")],
    );
    await code.send("Look around");
    const line = code.chat.locator(".tools .live");
    await shows(line, /^Reading a-folder[\s\S]*the-end.txt\s+and 2 more$/);
    const isCut = (pieces) => pieces.map(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
    assert.deepEqual(await line.locator(".clip").evaluateAll(isCut), [true, false]);
    const animation = () => line.evaluate((element) => getComputedStyle(element).animationName);
    assert.equal(await animation(), "none");
    await code.chat.locator("body").evaluate((body) => body.classList.remove("vscode-reduce-motion"));
    assert.equal(await animation(), "breathe");
    await code.chat.locator("body").evaluate((body) => body.classList.add("vscode-reduce-motion"));

    await model.open("run");
    await code.request.waitFor();
    await isAccessible(code);
    await code.button("Stop").click();
    await shows(
      code.chat.locator(".group"),
      /^Read 5\s+the-end.txt, r1.txt, r2.txt\s+2 more\s+1 failed\s+Shell 1\s+touch never.txt\s+1 cancelled$/,
    );
    await code.chat.locator(".tools > summary").press("Enter");
    await becomes(() => code.chat.locator(".call").count(), 6);
    await code.chat.locator(".call").getByText("Reading r2.txt").click();
    await shows(code.chat.locator(".call pre"), /inside r2.txt/);

    await code.reload("Reload Window");
    await shows(code.chat.locator(".group"), /^Read 5[\s\S]*1 failed\s+Shell 1[\s\S]*1 cancelled$/);
    await gone(code.chat.locator(".live"));
  });

  it("lets go of a call that has ended, and shows what it changed", async () => {
    const { code, model } = world;
    code.write("shown.txt", "-- old\n");
    await model.script([edit("shown.txt", "-- old", "++ new")], [{ gate: "slow" }, ...say("Done.")]);
    await code.send("Renew it");
    await shows(code.chat.locator(".tools .live"), /^Working…$/);
    await model.open("slow");
    await code.turnEnded();
    await code.chat.locator(".tools > summary").click();
    await code.chat.locator(".call > summary").click();
    await shows(
      code.chat.locator(".diff > :is(.name, .deleted, .inserted)"),
      /^shown.txt\n--- old\n\+\+\+ new$/,
    );
  });

  it("finds words in earlier turns and across coloured code, and tells a screen reader the reply", async () => {
    const { code, model } = world;
    const filler = "Filler.\n\n".repeat(40);
    await model.script(
      say(`\`\`\`js\nconst needle = 1;\n\`\`\`\n\n${filler}`),
      ...Array(5).fill(say(filler)),
      say("A CONST NEEDLE."),
    );
    for (let turn = 0; turn < 7; turn++) await code.ask(`Turn ${turn}`);
    await becomes(() => code.chat.locator(".announcer").textContent(), "A CONST NEEDLE.");
    await code.reload("Reload Webviews");
    assert.ok((await code.turns.count()) < 7);

    await code.input.press("Control+f");
    await code.keyboard.type("const needle");
    await shows(code.chat.locator(".find output"), /^2\/2$/);
    await code.keyboard.press("Enter");
    await shows(code.chat.locator(".find output"), /^1\/2$/);
    await code.chat.locator(".hljs-keyword").waitFor();
    await becomes(
      () => code.input.evaluate(() => [...CSS.highlights.get("current")].map(String)),
      ["const needle"],
    );
    await code.keyboard.press("Escape");
    await gone(code.chat.locator(".find"));
    await code.button("Go to the end").click();
    await gone(code.button("Go to the end"));
  });

  it("changes the size of the text", async () => {
    const { code } = world;
    const size = () => code.input.evaluate((input) => getComputedStyle(input).fontSize);
    await code.command("Emendo: Make Chat Text Larger");
    await becomes(size, "14px");
    await code.command("Emendo: Reset Chat Text Size");
    await becomes(size, "13px");
  });
}
