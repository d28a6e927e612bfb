// Measures the packaged extension in real VS Code: its activation, and the chat's frames under long content.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { read, say } from "../test/support/replies.mjs";
import { becomes, eventually, shows } from "../test/support/wait.mjs";
import { startWorld, stopWorld } from "../test/support/world.mjs";

const DELTAS = 20_000;
const DELTA_CHARACTERS = 4;
const MESSAGES = 500;
const FRAME_LIMIT_MS = 50;
const ACTIVATION_LIMIT_MS = 100;
const END = "The end.";

const code = (number) =>
  `function total${number}(items) {\n  return items.reduce((sum, { price }) => sum + price, ${number});\n}\n`;
const section = (number) =>
  `## Part ${number}\n\nThe **total** in \`cart.js\` leaves out the quantity, so 合计 is too low.\n\n- One point\n- Another\n\n\`\`\`js\n${code(number)}\`\`\`\n\n| Item | Price |\n|---|--:|\n| Pear | ${number} |\n\n`;
const filled = (piece) =>
  Array.from({ length: DELTAS }, (_, number) => piece(number))
    .join("")
    .slice(0, DELTAS * DELTA_CHARACTERS)
    .replace(/[^\n]*$/, "");

const REPLIES = {
  "prose, code and tables": `${filled(section).replace(/## Part(?![\s\S]*## Part)[\s\S]*/, "")}${END}`,
  "one code block": `\`\`\`js\n${filled(code)}\`\`\`\n\n${END}`,
  "one list": `${filled((number) => `1. Item **${number}** in \`cart.js\`\n`)}\n${END}`,
  "one table": `| Item | Price |\n|---|--:|\n${filled((number) => `| **Pear** | ${number} |\n`)}\n${END}`,
};

const world = {};
const rows = [];
try {
  await startWorld(world, "bench");
  rows.push(await activation());
  for (const [name, text] of Object.entries(REPLIES)) rows.push(await streaming(name, text));
  rows.push(...(await restoring()));
} finally {
  await stopWorld(world);
}
console.table(rows);
process.exitCode = rows.every(({ passes }) => passes) ? 0 : 1;

/** VS Code's own figure, which includes loading the code. */
async function activation() {
  const { code } = world;
  const times = [];
  for (let run = 0; run < 5; run++) {
    await code.page.reload();
    await code.statusBar.getByText("Emendo").waitFor();
    await code.command("Developer: Show Running Extensions");
    const row = code.page.locator(".runtime-extensions-editor .extension", { hasText: "Emendo" });
    times.push(await eventually(async () => Number(/(\d+)ms/.exec(await row.innerText())[1])));
    await code.command("View: Close All Editors");
  }
  const median = times.sort((a, b) => a - b)[2];
  return {
    case: `Activation, median of ${times.join(", ")}`,
    ms: median,
    passes: median < ACTIVATION_LIMIT_MS,
  };
}

async function streaming(name, text) {
  const { code, model } = world;
  await code.newChat();
  await model.script([{ gate: "go" }, { text, step: DELTA_CHARACTERS, delayMs: 1 }]);
  await code.send("A long reply");
  return frames(`${DELTAS} deltas of ${name}`, async () => {
    await model.open("go");
    await code.input.evaluate(
      () =>
        new Promise((resolve) => {
          const poll = setInterval(
            () => document.querySelector('[aria-busy="true"]') || resolve(clearInterval(poll)),
            200,
          );
        }),
    );
  }).finally(() => shows(code.chat.locator(".markdown > :last-child"), /The end/));
}

async function restoring() {
  const { code, model, vscode, environment } = world;
  code.write("cart.js", "export const cart = [];\n");
  let sessionId;
  for (let turn = 1; turn <= MESSAGES / 2; turn++) {
    await model.script([read("cart.js")], say(section(turn)));
    const flags = ["run", "--json", ...(sessionId ? ["--session", sessionId] : []), `Question ${turn}`];
    const env = { ...environment, EMENDO_CONTEXT_WINDOW: "10000000" };
    const running = promisify(execFile)(vscode.program, flags, { cwd: code.folder, env });
    running.child.stdin.end();
    sessionId = /"sessionId":"([^"]+)"/.exec((await running).stdout)[1];
  }
  await code.newChat();
  await code.enter(`/resume ${sessionId}`);
  await shows(code.turns.last(), new RegExp(`Question ${MESSAGES / 2}`));
  const scrolling = await frames(`${MESSAGES} messages: scrolling to the first`, () =>
    code.chat.locator("main").evaluate(async (main) => {
      while (main.scrollTop > 0 || main.querySelector(".question").textContent !== "Question 1") {
        main.scrollTop -= 120;
        await new Promise(requestAnimationFrame);
      }
    }),
  );
  await becomes(() => code.turns.count(), MESSAGES / 2);
  await model.script([{ text: section(0).repeat(10), step: DELTA_CHARACTERS, delayMs: 2 }]);
  await code.input.focus();
  const typing = await frames(`${MESSAGES} messages: typing, and one more reply`, async () => {
    await code.keyboard.type("And one more question, typed key by key.\n", { delay: 30 });
    await code.input.evaluate(
      (_, turns) =>
        new Promise((resolve) => {
          const isOver = () => document.querySelectorAll('.turn[aria-busy="false"]').length > turns;
          const poll = setInterval(() => isOver() && resolve(clearInterval(poll)), 200);
        }),
      MESSAGES / 2,
    );
  });
  return [scrolling, typing];
}

/** The gaps between the chat's frames while `work` goes on. Playwright's own queries would take frames too. */
async function frames(name, work) {
  const { input, page } = world.code;
  await world.browser.startTracing(page, { categories: ["toplevel"] });
  await input.evaluate(() => {
    const gaps = [];
    window.gaps = gaps;
    const tick = (before) =>
      requestAnimationFrame((now) => {
        if (before) gaps.push(now - before);
        if (window.gaps === gaps) tick(now);
      });
    tick();
  });
  await work();
  const gaps = await input.evaluate(() => {
    const { gaps } = window;
    window.gaps = undefined;
    return gaps.sort((a, b) => a - b).map(Math.round);
  });
  const cpu = longestTask(JSON.parse(await world.browser.stopTracing()).traceEvents);
  const over = gaps.filter((gap) => gap > FRAME_LIMIT_MS).length;
  const p99 = gaps[Math.floor(gaps.length * 0.99)];
  return { case: name, ms: gaps.at(-1), frames: gaps.length, p99, over, cpu, passes: over === 0 };
}

/** The most CPU time, in milliseconds, that one task took on a page's thread. Other programs cannot stretch it. */
function longestTask(events) {
  const thread = ({ pid, tid }) => `${pid} ${tid}`;
  const pages = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = events.filter((event) => event.tdur && pages.has(thread(event)));
  return Math.round(tasks.reduce((most, { tdur }) => Math.max(most, tdur), 0) / 1000);
}
